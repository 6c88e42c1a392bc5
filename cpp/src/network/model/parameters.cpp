#include "tallynet/parameters.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "network/model/access.hpp"
#include "network/model/checks.hpp"
#include "network/model/parameter_layout.hpp"
#include "support/indices.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

/// A block of parameters, and where its numbers lie in one part of a factor.
struct StoredBlock {
  const char* name;
  int part;
  int width;
  std::size_t entries;  ///< Of the whole part.
  bool single = false;  ///< As in ParameterBlock.
  /// A single probability is stored in the row of the counted state, or else in all the other rows.
  bool in_counted_row = false;
  int counted_state = -1;
  std::span<const int> column_of = {};  ///< The block's column for each stored one, if they differ.

  [[nodiscard]] std::size_t size() const { return single ? 2 : entries; }

  /// Calls visit(index in the block, index in the part) for each entry that holds a parameter.
  template <class Visit>
  void for_each_entry(Visit visit) const {
    for (std::size_t at = 0; at < entries; ++at) {
      if (!single && column_of.empty()) {
        visit(at, at);
        continue;
      }
      const std::size_t row = at / width;
      const std::size_t column = column_of.empty() ? at % width : column_of[at % width];
      if (single && std::cmp_equal(row, counted_state) != in_counted_row) continue;
      visit(single ? column : row * width + column, at);
    }
  }
};

/// Whether each amount of a noisy-MAX's input proposes a state of its own, and all states occur.
bool proposes_every_state(const Gate& gate, const Contribution& input, int states) {
  if (gate.kind != GateKind::NoisyMax && gate.kind != GateKind::NoisyMin) return false;
  std::vector<int> proposed = gate.state_of_total;
  std::ranges::sort(proposed);
  return std::ssize(proposed) == states && proposed == input.amounts &&
         proposed.back() == states - 1;
}

void list_blocks(const Gate& gate, int part, int states, std::vector<StoredBlock>& blocks) {
  static constexpr int kSwapped[] = {1, 0};
  const bool is_leak = part == kLeakPart;
  const Contribution& input = is_leak ? gate.leak : *gate.inputs[part];
  if (input.is_mapping()) return;
  const StoredBlock whole{is_leak ? "leak" : "inputs", part, static_cast<int>(input.amounts.size()),
                          input.probabilities.size()};
  const auto add_single = [&](const char* name, bool counted, std::span<const int> columns = {}) {
    blocks.push_back(
        {name, part, 2, whole.entries, true, counted, is_leak ? -1 : input.counted_state, columns});
  };
  const GateKind kind = gate.kind;
  const bool binary = whole.width == 2 && input.amounts[1] == 1;
  if (binary && (is_leak || input.counted_state >= 0)) {
    if (kind == GateKind::NoisyOr || kind == GateKind::NoisyAnd)
      return add_single(is_leak ? "leak" : "links", !is_leak && kind == GateKind::NoisyOr);
    if (kind == GateKind::And || kind == GateKind::Or || kind == GateKind::Not) return;
    if (!is_leak &&
        (kind == GateKind::Count || kind == GateKind::Exactly || kind == GateKind::AtLeast)) {
      add_single("sensitivity", true);
      return add_single("specificity", false, kSwapped);
    }
  }
  if (proposes_every_state(gate, input, states)) {
    blocks.push_back({is_leak ? "leak" : "links", part, states, whole.entries});
    blocks.back().column_of = gate.state_of_total;
  } else if (!is_leak || whole.width > 1) {
    blocks.push_back(whole);
  }
}

void list_blocks(const Model& model, const Factor& factor, std::vector<StoredBlock>& blocks) {
  blocks.clear();
  const int states =
      factor.scope.empty() ? 1 : model.variables()[factor.scope.back()].states.size();
  if (!factor.gate) return blocks.push_back({"table", kTablePart, states, factor.values.size()});
  if (is_decision(factor)) return;
  const Gate& gate = *factor.gate;
  for (int input = 0; input < std::ssize(gate.inputs); ++input)
    list_blocks(gate, input, states, blocks);
  list_blocks(gate, kLeakPart, states, blocks);
  if (!gate.output_table.empty())
    blocks.push_back({"output", kOutputPart, states, gate.output_table.size()});
}

const std::vector<double>& stored(const Factor& factor, int part) {
  return part == kTablePart ? factor.values : entries_of(*factor.gate, part);
}

int parent_of(const Factor& factor, const StoredBlock& block) {
  return block.part >= 0 ? factor.scope[block.part] : -1;
}

/// Calls visit(factor's index, block, offset) in order, and returns the flat vector's length.
template <class Visit>
std::size_t for_each_block(const Model& model, Visit visit) {
  std::vector<StoredBlock> blocks;
  std::size_t offset = 0;
  for (int f = 0; f < std::ssize(model.factors()); ++f) {
    list_blocks(model, model.factors()[f], blocks);
    for (const StoredBlock& block : blocks) {
      visit(f, block, offset);
      offset += block.size();
    }
  }
  return offset;
}

/// Puts checked numbers in the place of one part of a factor.
void set_part(Factor& factor, std::shared_ptr<Gate>& gate, int part, std::vector<double> entries) {
  if (part == kTablePart) {
    factor.values = std::move(entries);
    return;
  }
  if (gate != factor.gate) factor.gate = gate = std::make_shared<Gate>(*factor.gate);
  if (part == kLeakPart) {
    gate->leak.probabilities = std::move(entries);
  } else if (part == kOutputPart) {
    gate->output_table = std::move(entries);
  } else {
    const Contribution& old = *gate->inputs[part];
    gate->inputs[part] = std::make_shared<const Contribution>(
        Contribution{old.amounts, std::move(entries), old.counted_state, {}, old.shift});
  }
}

}  // namespace

std::vector<ParameterBlock> parameter_blocks(const Model& model) {
  std::vector<ParameterBlock> blocks;
  for_each_block(model, [&](int f, const StoredBlock& block, std::size_t offset) {
    blocks.push_back({f, block.name, parent_of(model.factors()[f], block), block.width, offset,
                      block.size(), block.single});
  });
  return blocks;
}

std::vector<double> parameter_values(const Model& model) {
  std::vector<double> values;
  for_each_block(model, [&](int f, const StoredBlock& block, std::size_t offset) {
    values.resize(offset + block.size());
    // A parent with one state has no row for its specificity, which is then reported as 1.
    if (block.single) values.back() = 1;
    const std::vector<double>& entries = stored(model.factors()[f], block.part);
    block.for_each_entry([&](std::size_t i, std::size_t at) { values[offset + i] = entries[at]; });
  });
  return values;
}

void set_parameters(Model& model, std::span<const double> values) {
  if (const std::size_t count = for_each_block(model, [](auto&&...) {}); count != values.size()) {
    throw ModelError("the model has " + std::to_string(count) + " parameters, not " +
                     std::to_string(values.size()));
  }
  std::vector<std::pair<int, Factor>> changed;
  std::shared_ptr<Gate> gate;  // The last changed factor's own copy.
  for_each_block(model, [&](int f, const StoredBlock& block, std::size_t offset) {
    const bool started = !changed.empty() && changed.back().first == f;
    const Factor& factor = started ? changed.back().second : model.factors()[f];
    const std::vector<double>& old = stored(factor, block.part);
    bool same = true;
    block.for_each_entry(
        [&](std::size_t i, std::size_t at) { same &= old[at] == values[offset + i]; });
    if (same) return;

    std::vector<double> entries = old;
    block.for_each_entry([&](std::size_t i, std::size_t at) { entries[at] = values[offset + i]; });
    std::string fault = entries_fault(entries, static_cast<double>(entries.size()));
    if (fault.empty() && factor.normalised) {
      const RowSums sums = normalise_rows(entries, block.width, Rows::Check);
      if (sums.bad_row >= 0) fault = "has a row that sums to " + number_text(sums.bad_sum);
    }
    if (!fault.empty()) {
      const std::string owner = model.is_bayesian() ? in_quotes(model.variables()[f].name)
                                                    : "factor " + std::to_string(f);
      throw ModelError("the parameter '" + std::string(block.name) + "' of " + owner + " " + fault);
    }
    if (!started)
      changed.emplace_back(
          f, Factor{factor.scope, {}, factor.gate, factor.normalised, factor.bernoulli});
    set_part(changed.back().second, gate, block.part, std::move(entries));
  });
  for (auto& [f, factor] : changed) ModelAccess::set_factor(model, f, std::move(factor));
}

std::vector<FactorGradient> zeros_like(const Model& model) {
  std::vector<FactorGradient> all;
  all.reserve(model.factors().size());
  for (const Factor& factor : model.factors()) {
    FactorGradient& zeros = all.emplace_back();
    zeros.values.resize(factor.values.size());
    if (!factor.gate) continue;
    for (const auto& input : factor.gate->inputs)
      zeros.inputs.emplace_back(input->probabilities.size());
    zeros.leak.resize(factor.gate->leak.probabilities.size());
    zeros.output_table.resize(factor.gate->output_table.size());
  }
  return all;
}

std::vector<double> values_times_derivatives(const Model& model,
                                             std::span<const FactorGradient> derivatives) {
  std::vector<double> products;
  for_each_block(model, [&](int f, const StoredBlock& block, std::size_t offset) {
    products.resize(offset + block.size());
    const std::vector<double>& entries = stored(model.factors()[f], block.part);
    const std::vector<double>& slopes = derivatives_of(derivatives[f], block.part);
    block.for_each_entry([&](std::size_t i, std::size_t at) {
      if (entries[at] != 0) products[offset + i] += entries[at] * slopes[at];
    });
  });
  return products;
}

std::vector<ParameterGradient> parameter_gradients(const Model& model, const Gradient& gradient,
                                                   int factor) {
  check_index("factor", factor, std::min(model.factors().size(), gradient.factors.size()));
  const Factor& declared = model.factors()[factor];
  std::vector<StoredBlock> blocks;
  list_blocks(model, declared, blocks);
  std::vector<ParameterGradient> found;
  for (const StoredBlock& block : blocks) {
    const FactorGradient& own = gradient.factors[factor];
    if (block.part >= std::ssize(own.inputs) ||
        derivatives_of(own, block.part).size() != block.entries) {
      throw ModelError("the gradient is not that of this model");
    }
    const std::vector<double>& slopes = derivatives_of(own, block.part);
    std::vector<double> values(block.size());
    block.for_each_entry([&](std::size_t i, std::size_t at) { values[i] += slopes[at]; });
    std::vector<std::size_t> shape;
    if (block.single) {
      values = {values[1] - values[0]};
    } else if (block.part == kTablePart) {
      shape = sizes_of<std::size_t>(declared.scope, model.variables());
    } else {
      if (block.part != kLeakPart) shape.push_back(block.entries / block.width);
      shape.push_back(block.width);
    }
    found.push_back({block.name, parent_of(declared, block), std::move(shape), std::move(values)});
  }
  return found;
}

}  // namespace tallynet
