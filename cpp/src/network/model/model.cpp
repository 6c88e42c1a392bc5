#include "tallynet/model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

#include "network/model/checks.hpp"
#include "network/model/data.hpp"
#include "network/model/gate_table.hpp"
#include "network/model/messages.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

bool same_shape(const Contribution& a, const Contribution& b) {
  return a.amounts == b.amounts && a.amount_of_state == b.amount_of_state;
}

bool only_numbers_differ(const Factor& a, const Factor& b) {
  if (a.scope != b.scope || a.normalised != b.normalised) return false;
  if (!a.gate || !b.gate) return a.gate == b.gate;
  const auto same_input = [](const auto& x, const auto& y) { return same_shape(*x, *y); };
  return a.gate->combine == b.gate->combine && a.gate->state_of_total == b.gate->state_of_total &&
         a.gate->output_table.size() == b.gate->output_table.size() &&
         same_shape(a.gate->leak, b.gate->leak) &&
         std::ranges::equal(a.gate->inputs, b.gate->inputs, same_input);
}

/// Whether a snapshot shares the data. use_count alone does not synchronise, so our writes could
/// race with the reads of a thread that has just dropped its snapshot. Releasing a temporary copy
/// does.
template <class Data>
bool is_shared(const std::shared_ptr<Data>& data) {
  return std::shared_ptr(data).use_count() > 2;
}

}  // namespace

std::uint32_t NameIndex::hash(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
}

int NameIndex::find(std::string_view name, std::uint32_t hashed,
                    const std::vector<Variable>& variables) const {
  if (slots_.empty()) return -1;
  for (std::size_t at = hashed;; ++at) {
    const Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.variable < 0 || (slot.hashed == hashed && variables[slot.variable].name == name)) {
      return slot.variable;
    }
  }
}

void NameIndex::reserve(std::size_t names) {
  if (2 * names <= slots_.size()) return;
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * names)))) {
    if (slot.variable >= 0) insert(slot.hashed, slot.variable);
  }
}

void NameIndex::insert(std::uint32_t hashed, int variable) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hashed & mask;
  while (slots_[at].variable >= 0) at = (at + 1) & mask;
  slots_[at] = {hashed, variable};
}

VariableList::VariableList(std::vector<Variable> declared) : variables(std::move(declared)) {
  names.reserve(variables.size());
  for (std::size_t i = 0; i < variables.size(); ++i) {
    names.insert(admit(variables[i]), static_cast<int>(i));
  }
}

std::uint32_t VariableList::admit(const Variable& variable) const {
  check_variable(variable);
  const std::uint32_t hashed = NameIndex::hash(variable.name);
  if (names.find(variable.name, hashed, variables) >= 0) {
    throw ModelError("there is already a variable named " + in_quotes(variable.name));
  }
  return hashed;
}

VariableList& Model::Data::edit_variables() {
  if (is_shared(variable_list)) variable_list = std::make_shared<VariableList>(*variable_list);
  return *variable_list;
}

void Model::Data::reserve(std::size_t count) {
  VariableList& list = edit_variables();
  list.variables.reserve(count);
  list.names.reserve(count);
  factors.reserve(count);
}

void Model::Data::number_utilities() {
  utility_numbers.clear();
  for (int at = 0; at < std::ssize(utilities); ++at) utility_numbers[utilities[at].name] = at;
}

Model::Model(std::shared_ptr<Data> data) : data_(std::move(data)) {}

Model::Model(bool bayesian) : Model(std::make_shared<Data>()) {
  data_->bayesian = bayesian;
  data_->variable_list = std::make_shared<VariableList>();
}

Model Model::without_factors() const {
  auto data = std::make_shared<Data>();
  data->bayesian = false;
  data->variable_list = data_->variable_list;
  return Model(std::move(data));
}

const std::vector<Variable>& Model::variables() const { return data_->variable_list->variables; }

const std::vector<UtilityTable>& Model::utilities() const { return data_->utilities; }

int Model::find_utility(std::string_view name) const {
  const auto found = data_->utility_numbers.find(name);
  return found == data_->utility_numbers.end() ? -1 : found->second;
}

const std::vector<Factor>& Model::factors() const { return data_->factors; }

bool Model::is_bayesian() const { return data_->bayesian; }

int Model::find(std::string_view name) const {
  return data_->variable_list->names.find(name, NameIndex::hash(name), variables());
}

int Model::index(std::string_view name) const {
  const int variable = find(name);
  if (variable < 0) throw EvidenceError(no_variable(name, *this));
  return variable;
}

int Model::state(int variable, std::string_view name) const {
  check_index<EvidenceError>("variable", variable, variables().size());
  const Variable& owner = variables()[variable];
  const int found = owner.states.find(name);
  if (found < 0) throw EvidenceError(unknown_state(name, owner));
  return found;
}

std::vector<double> Model::table(int factor) const {
  check_index("factor", factor, factors().size());
  const Factor& held = factors()[factor];
  if (!held.gate) return held.values;
  const std::vector<int> sizes = sizes_of(held.scope, variables());
  try {
    return expand_gate(*held.gate, std::span(sizes).first(sizes.size() - 1), sizes.back());
  } catch (const TooLarge& error) {
    const std::string& name = variables()[held.scope.back()].name;
    throw TooLarge(in_quotes(name) + ": " + error.what(), error.need, error.budget, {name});
  }
}

const Notes& Model::notes(std::string_view name) const {
  static const Notes kNone;
  if (!notes_) return kNone;
  const auto found = notes_->by_name.find(name);
  return found == notes_->by_name.end() ? kNone : found->second;
}

void Model::set_notes(std::string_view name, Notes notes) {
  if (!name.empty() && find(name) < 0 && find_utility(name) < 0) {
    throw ModelError(unknown_variable(name, variables()));
  }
  if (notes.position && !(std::isfinite((*notes.position)[0] + (*notes.position)[1]))) {
    throw ModelError("the position of " + in_quotes(name) + " must be two finite numbers");
  }
  if (!notes.empty()) {
    edit_notes().by_name.insert_or_assign(std::string(name), std::move(notes));
  } else if (notes_) {
    edit_notes().by_name.erase(std::string(name));
  }
}

Model::NoteBook& Model::edit_notes() {
  if (!notes_) notes_ = std::make_shared<NoteBook>();
  if (is_shared(notes_)) notes_ = std::make_shared<NoteBook>(*notes_);
  return *notes_;
}

Derived* ModelAccess::derived(const Model& model) { return model.data_->derived; }

Derived* ModelAccess::attach(const Model& model, std::unique_ptr<Derived> derived) {
  Derived* present = nullptr;
  return model.data_->derived.compare_exchange_strong(present, derived.get()) ? derived.release()
                                                                              : present;
}

void Model::set_factor(int index, Factor factor) {
  if (is_shared(data_) || !only_numbers_differ(factors()[index], factor)) {
    edit().factors[index] = std::move(factor);
    return;
  }
  Factor& own = data_->factors[index];
  if (Derived* const derived = data_->derived) derived->numbers_change(index, own, factor);
  std::ranges::copy(factor.values, own.values.begin());
  own.gate = std::move(factor.gate);
  own.bernoulli = factor.bernoulli;
}

Model::Data& Model::edit() {
  if (is_shared(data_)) {
    auto copy = std::make_shared<Data>();
    copy->bayesian = data_->bayesian;
    copy->variable_list = data_->variable_list;
    copy->factors = data_->factors;
    copy->utilities = data_->utilities;
    copy->utility_numbers = data_->utility_numbers;
    data_ = std::move(copy);
  } else {
    delete data_->derived.exchange(nullptr);
  }
  return *data_;
}

}  // namespace tallynet
