// What a model holds, and its snapshots share.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "network/model/access.hpp"
#include "tallynet/model.hpp"
#include "tallynet/notes.hpp"

namespace tallynet {

/// Variables by name: open addressing over their indices, so that adding one allocates nothing.
class NameIndex {
 public:
  static std::uint32_t hash(std::string_view name);

  [[nodiscard]] int find(std::string_view name, std::uint32_t hashed,
                         const std::vector<Variable>& variables) const;
  /// Makes room for this many names in all.
  void reserve(std::size_t names);
  /// Needs room, and a name that is new.
  void insert(std::uint32_t hashed, int variable);

 private:
  struct Slot {
    std::uint32_t hashed = 0;
    int variable = -1;
  };
  std::vector<Slot> slots_;  ///< A power of two, at most half full.
};

/// Results share this list with their model, which copies it before changing it.
struct VariableList {
  std::vector<Variable> variables;
  NameIndex names;

  /// Checks each variable, and that the names differ.
  explicit VariableList(std::vector<Variable> declared = {});
  /// Checks a variable and that its name is new; returns the name's hash.
  [[nodiscard]] std::uint32_t admit(const Variable& variable) const;
};

struct Model::Data {
  bool bayesian = true;
  std::shared_ptr<VariableList> variable_list;
  std::vector<Factor> factors;
  std::vector<UtilityTable> utilities;
  std::map<std::string, int, std::less<>> utility_numbers;  ///< By name.
  /// A small hash table from a gate's address to a factor that uses it, so that a gate that many
  /// nodes share is checked only once. An entry may be out of date.
  std::array<int, 64> gate_users{};
  mutable std::atomic<Derived*> derived = nullptr;  ///< Owned.

  ~Data() { delete derived.load(); }

  /// The variables, first copied if a snapshot shares them.
  VariableList& edit_variables();
  /// Makes room for this many variables in all.
  void reserve(std::size_t count);
  /// Rebuilds `utility_numbers`, after a utility is removed or renamed.
  void number_utilities();
};

struct Model::NoteBook {
  std::map<std::string, Notes, std::less<>> by_name;
};

}  // namespace tallynet
