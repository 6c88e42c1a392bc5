// What the engine may do to a model beyond the public interface.
#pragma once

#include <memory>
#include <utility>

#include "tallynet/model.hpp"

namespace tallynet {

/// Something that was worked out from a model and lives with it, such as its plans. It is told of
/// a change to numbers alone, and destroyed by any other change.
class Derived {
 public:
  virtual ~Derived() = default;
  /// Called just before a factor takes new numbers. A table's entries stay at their address.
  virtual void numbers_change(int factor, const Factor& before, const Factor& after) = 0;
};

struct ModelAccess {
  /// Null until something is attached.
  static Derived* derived(const Model& model);
  /// Returns what the model then holds, which is another thread's if that one came first.
  static Derived* attach(const Model& model, std::unique_ptr<Derived> derived);
  static void set_factor(Model& model, int index, Factor factor) {
    model.set_factor(index, std::move(factor));
  }
};

}  // namespace tallynet
