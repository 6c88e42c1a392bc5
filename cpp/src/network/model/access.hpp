// What the engine may do to a model beyond the public interface.
#pragma once

#include <memory>
#include <utility>

#include "tallynet/model.hpp"

namespace tallynet {

/// A cache that is kept with a model, such as its plans. When only numbers change, the cache is
/// told and stays. Any other edit destroys it.
class Derived {
 public:
  virtual ~Derived() = default;
  /// Called just before a factor takes new numbers. A table's entries stay at their address.
  virtual void numbers_change(int factor, const Factor& before, const Factor& after) = 0;
};

struct ModelAccess {
  /// Null until something is attached.
  static Derived* derived(const Model& model);
  /// Returns the cache that the model now holds: this one, unless another thread attached one
  /// first.
  static Derived* attach(const Model& model, std::unique_ptr<Derived> derived);
  static void set_factor(Model& model, int index, Factor factor) {
    model.set_factor(index, std::move(factor));
  }
};

}  // namespace tallynet
