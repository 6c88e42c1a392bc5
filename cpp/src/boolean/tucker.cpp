// Boolean Tucker: from a CP model's hyperdiagonal core to few columns and a corrected core.
#include <limits>
#include <queue>
#include <string>
#include <tuple>
#include <utility>

#include "boolean/fitting.hpp"
#include "boolean/tucker_moves.hpp"
#include "boolean/updates.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {

using namespace boolean;

namespace {

constexpr std::size_t kPartners = 2;
constexpr std::size_t kSubstitutes = 5;

/// Tries a change on each live column. The longer no try has gained, the more columns are skipped,
/// so little time goes on a change that does not suit a large model.
template <class Try>
void try_on_columns(TuckerModel& model, Try try_on) {
  constexpr std::size_t kVainStepsPerSkip = 500'000;
  const std::size_t& steps = model.cover.scanner.steps;
  for (int mode = 0; mode < model.order(); ++mode) {
    const IndexSet columns = model.live_columns(mode);
    std::size_t last_gain = steps;
    for (std::size_t at = 0; at < columns.size();
         at += 1 + (steps - last_gain) / kVainStepsPerSkip) {
      if (model.weight(mode, columns[at]) > 0 && try_on(mode, columns[at])) last_gain = steps;
    }
  }
}

/// Reworking a much used column for each little used one would take quadratic time.
bool outweighs(const TuckerModel& model, int mode, Index column, Index other) {
  return model.weight(mode, column) > 4 * model.weight(mode, other);
}

/// Merges pairs of similar columns, but drops no cell: a block that does not pay yet may do so once
/// it shares its columns.
void merge_similar(TuckerModel& model, double least_similarity) {
  try_on_columns(model, [&](int mode, Index column) {
    for (const Similar& other : similar_columns(model, mode, column, kPartners)) {
      if (other.similarity < least_similarity) break;
      if (outweighs(model, mode, column, other.column)) continue;
      if (model.attempt([&] {
            return outweighs(model, mode, other.column, column)
                       ? dissolve_column(model, mode, column, {other})
                       : merge_columns(model, mode, {column, other.column});
          })) {
        return true;
      }
    }
    return false;
  });
}

/// Whether a refit would change nothing. Finding that out here spares taking the cells apart.
bool fits_perfectly(TuckerModel& model, int mode, Index column) {
  std::vector<Block> group;
  for (const Cell& cell : model.cells_of(mode, column)) {
    if (!model.stands_alone(cell)) return false;
    group.push_back(model.block(cell));
  }
  return best_shared_side(model.cover, group, mode, model.cover.density()).empty();
}

void refit_columns(TuckerModel& model, bool may_drop_cells) {
  try_on_columns(model, [&](int mode, Index column) {
    return !fits_perfectly(model, mode, column) &&
           model.attempt([&] { return merge_columns(model, mode, {column}) || may_drop_cells; });
  });
}

void drop_cells(TuckerModel& model) {
  for (const Cell& cell : model.cells()) {
    const Block block = model.block(cell);
    const auto cells = static_cast<std::int64_t>(volume(block));
    const double bits = block_bits(model.cover.ones, block);
    if (model.pays({cells, cells}, bits) && model.stands_alone(cell)) continue;
    model.attempt([&] {
      model.remove(cell);
      return true;
    });
  }
}

/// Writes columns in terms of others.
void simplify_columns(TuckerModel& model) {
  try_on_columns(model, [&](int mode, Index column) {
    std::vector<Similar> others = similar_columns(model, mode, column, kSubstitutes);
    std::erase_if(
        others, [&](const Similar& other) { return outweighs(model, mode, column, other.column); });
    if (others.empty()) return false;
    if (model.attempt([&] { return dissolve_column(model, mode, column, others); })) return true;
    return std::ranges::any_of(others, [&](const Similar& other) {
      return model.attempt([&] { return peel_column(model, mode, column, other.column); });
    });
  });
}

void correct(TuckerModel& model, Random& random) {
  complete_core(model, random);
  drop_cells(model);
  refit_columns(model, true);
}

/// Removes columns, those that cost least first, until the core has its shape.
void shrink(TuckerModel& model) {
  using Removal = std::tuple<double, int, Index, Index>;  // Saving, mode, column, partner or -1.
  const auto apply = [&](int mode, Index column, Index partner) {
    partner < 0
        ? dissolve_column(model, mode, column, similar_columns(model, mode, column, kSubstitutes))
        : merge_columns(model, mode, {column, partner});
  };
  const auto best_removal = [&](int mode, Index column) {
    Removal best{-model.cost([&] { apply(mode, column, -1); }), mode, column, -1};
    for (const Similar& other : similar_columns(model, mode, column, kPartners)) {
      const double cost = model.cost([&] { apply(mode, column, other.column); });
      best = std::max(best, {-cost, mode, column, other.column});
    }
    return best;
  };
  while (model.too_wide()) {
    std::priority_queue<Removal> queue;
    for (int mode = 0; mode < model.order(); ++mode) {
      if (!model.too_wide(mode)) continue;
      for (const Index column : model.live_columns(mode)) queue.push(best_removal(mode, column));
    }
    while (!queue.empty()) {
      const auto [promised, mode, column, planned] = queue.top();
      queue.pop();
      if (!model.too_wide(mode) || model.weight(mode, column) == 0) continue;
      const Removal removal = best_removal(mode, column);
      const double saving = std::get<0>(removal);
      if (!queue.empty() && saving < std::min(promised, std::get<0>(queue.top())) - 1e-6) {
        queue.push(removal);
      } else {
        apply(mode, column, std::get<3>(removal));
      }
    }
  }
}

/// Adds the columns of a block grown on open ones.
bool add_block(TuckerModel& model, Random& random) {
  Cover& cover = model.cover;
  Block block = cover.ones.cell_block(cover.random_open_one(random));
  if (!model.pays(alternate(cover, block, model.cover.ones.random_mode(random)))) return false;
  model.add(block);
  return true;
}

bool split_columns(TuckerModel& model, Random& random) {
  const std::vector<Cell> cells = model.cells();
  model.cover.scanner.spend(4 * cells.size());
  if (cells.empty()) return false;
  const Cell& probe = cells[random.below(cells.size())];
  if (random.below(2) == 0) {
    const int mode = model.cover.ones.random_mode(random);
    return split_column(model, mode, cells[random.below(cells.size())][mode], probe);
  }
  // A hole in the corner of a block comes out only when all the sides are split.
  bool any = false;
  for (int mode = 0; mode < model.order(); ++mode)
    any |= split_column(model, mode, probe[mode], probe);
  return any;
}

/// Adds or splits a few columns, and then simplifies or shrinks the core again.
bool try_new_columns(TuckerModel& model, Random& random) {
  return model.attempt([&] {
    bool changed = false;
    for (std::uint32_t changes = 1 + random.below(4); changes > 0; --changes) {
      changed |= random.below(3) == 0 ? add_block(model, random) : split_columns(model, random);
    }
    if (!changed) return false;
    correct(model, random);
    if (model.has_shape()) {
      shrink(model);
      correct(model, random);
    } else {
      simplify_columns(model);
    }
    return true;
  });
}

/// Tries new columns until `steps` have gone since `first_step`, or none has gained for long.
void search_columns(TuckerModel& model, std::size_t first_step, double steps, Random& random,
                    Context& context) {
  constexpr int kFewestFailures = 12;
  const auto spent = [&] { return static_cast<double>(model.cover.scanner.steps - first_step); };
  double last_gain = 0;
  for (int failures = 0; spent() < steps && !model.cover.is_exact();) {
    if (failures >= kFewestFailures && spent() > 2 * last_gain + steps / 6) break;
    context.report("trying new columns", spent(), steps);
    failures = try_new_columns(model, random) ? 0 : failures + 1;
    if (failures == 0) last_gain = spent();
  }
}

/// Even starts begin with more blocks than pay, which suits a core with many cells. Odd ones begin
/// with the best CP model, which the result can then only improve on.
Goal first_goal(const CoreShape& shape, int start, double density) {
  constexpr int kAny = std::numeric_limits<int>::max();
  const bool generous = start % 2 == 0;
  if (!shape) return generous ? Goal{kAny, 2.5 * (1 - density)} : Goal{};
  return {generous ? 3 * std::min(std::ranges::max(*shape), kAny / 3) : std::ranges::min(*shape)};
}

}  // namespace

BooleanFit boolean_tucker(const SparseTensor& tensor, const BooleanTuckerOptions& options,
                          const Control& control) {
  if (options.core_shape && std::ssize(*options.core_shape) != tensor.order()) {
    throw ModelError("the core needs a side for each of the " + std::to_string(tensor.order()) +
                     " modes");
  }
  if (options.core_shape && std::ranges::min(*options.core_shape) < 1) {
    throw ModelError("each side of the core must be at least 1, not " +
                     std::to_string(std::ranges::min(*options.core_shape)));
  }
  const BooleanSearch& search = options.search;
  check(search);
  Context context(control);
  const Ones ones(tensor, context);
  const auto blocks = candidate_blocks(
      ones, search, first_goal(options.core_shape, 0, search.density).rank, context);
  const double steps = search_steps(ones, search);
  return best_of_starts(ones, search, context, [&](Cover& cover, int start, Random& random) {
    Components diagonal(cover, first_goal(options.core_shape, start, search.density));
    fit_refined(diagonal, blocks, steps / 2, start, random, context);
    TuckerModel model(cover, options.core_shape);

    const std::size_t first_step = cover.scanner.steps;
    context.report("merging columns", 0, 0);
    for (const double least_similarity : {0.6, 0.3}) {
      until_settled(model, [&] { merge_similar(model, least_similarity); });
    }
    refit_columns(model, false);
    bool corrected = false;
    const auto settle = [&] {
      if (std::exchange(corrected, true)) merge_similar(model, 0.2);
      simplify_columns(model);
      correct(model, random);
    };
    context.report("correcting the core", 0, 0);
    until_settled(model, settle);
    shrink(model);
    if (model.has_shape()) until_settled(model, settle);
    search_columns(model, first_step, 2 * steps, random, context);
    return BooleanFit{model.finished(), {}, model.description_length(), model.objective()};
  });
}

}  // namespace tallynet
