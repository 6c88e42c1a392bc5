// Merges the components that are most alike.
//
// Pooling the events of two components a and b costs at most
//   (order - 1) g(mass a, mass b) - sum over rows of g(a, b) + sum over cells of g(a, b)
// in the objective, where g(u, v) = (u + v) ln(u + v) - u ln u - v ln v is taken of the events each
// explains there. This is the bound that EM minimises. The sum over cells is sampled.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "poisson/kernels.hpp"
#include "poisson/regroup.hpp"
#include "support/indices.hpp"

namespace tallynet::poisson {
namespace {

/// The events that one component explains.
struct Share {
  double mass = 0;
  std::vector<double> by_row;  ///< The rows of all modes in turn.
  std::vector<double> by_cell;
  double alone = 0;  ///< Its `bound_terms` with an empty share.
};

/// The terms of the bound for the pool of two shares.
double bound_terms(const Share& a, const Share& b, std::size_t order) {
  const auto sum = [](const std::vector<double>& u, const std::vector<double>& v) {
    return TALLYNET_FOR_ACTIVE_ISA(sum_t_log_t(u.data(), v.data(), u.size()));
  };
  const double mass = a.mass + b.mass;
  return static_cast<double>(order - 1) * mass * std::log(mass) - sum(a.by_row, b.by_row) +
         sum(a.by_cell, b.by_cell);
}

double sample_size(const Layout& layout) {
  return std::clamp(layout.cells / 8.0, 8192.0, kMostSampledEvents);
}

/// Divides the events of the cell at these rows among the components.
void add_cell(const State& state, const std::vector<std::size_t>& rows, double events,
              std::vector<double>& terms, std::vector<Share>& shares) {
  terms.assign(state.weights.begin(), state.weights.begin() + state.rank);
  for (std::size_t mode = 0; mode < rows.size(); ++mode) {
    const double* row = &state.factors[mode].rows[rows[mode] * state.stride];
    for (int r = 0; r < state.rank; ++r) terms[r] *= row[r];
  }
  const double model = std::reduce(terms.begin(), terms.end());
  for (int r = 0; r < state.rank; ++r) shares[r].by_cell.push_back(terms[r] / model * events);
}

/// Systematic sampling: takes every n-th event, and gives its cell the weight of n events.
void sample_cells(const Layout& layout, const State& state, Random& random,
                  std::vector<Share>& shares) {
  const auto& cells = layout.modes[0];
  const auto others = layout.modes.size() - 1;
  const double spacing = layout.total / sample_size(layout);
  std::vector<double> terms;
  std::vector<std::size_t> rows(layout.modes.size());
  double ahead = random.uniform() * spacing;
  for (std::size_t cell = 0; cell < layout.cells; ++cell) {
    ahead -= cells.counts[cell];
    if (ahead >= 0) continue;
    const double events = std::ceil(-ahead / spacing) * spacing;
    ahead += events;
    while (cells.row_starts[rows[0] + 1] <= cell) ++rows[0];
    std::copy_n(&cells.coordinates[cell * others], others, rows.begin() + 1);
    add_cell(state, rows, events, terms, shares);
  }
}

/// Where shards hold the nonzeros, events drawn from the model stand in for them.
void draw_cells(const Layout& layout, const State& state, Random& random,
                std::vector<Share>& shares) {
  std::vector<double> terms;
  std::vector<std::size_t> rows(layout.modes.size());
  std::vector<std::vector<double>> running(rows.size());
  double total = 0;
  for (const Share& share : shares) total += share.mass;
  for (const Share& share : shares) {
    auto events = share.by_row.begin();
    for (std::size_t mode = 0; mode < rows.size(); ++mode) {
      running[mode].resize(layout.modes[mode].rows());
      std::partial_sum(events, events + std::ssize(running[mode]), running[mode].begin());
      events += std::ssize(running[mode]);
    }
    const auto draws = static_cast<int>(std::ceil(sample_size(layout) * share.mass / total));
    for (int draw = 0; draw < draws; ++draw) {
      for (std::size_t mode = 0; mode < rows.size(); ++mode) {
        const auto& sums = running[mode];
        rows[mode] = std::ranges::lower_bound(sums, random.uniform() * sums.back()) - sums.begin();
      }
      add_cell(state, rows, share.mass / draws, terms, shares);
    }
  }
}

std::vector<Share> shares_of(const Layout& layout, const State& state, Random& random,
                             Context& context) {
  std::vector<Share> shares(state.rank);
  context.parallel_for(shares.size(), [&](std::size_t r, int) {
    shares[r].mass = state.mass(static_cast<int>(r));
    for (const auto& factor : state.factors) {
      const double scale = shares[r].mass / factor.column_sums[r];
      for (auto at = r; at < factor.rows.size(); at += state.stride) {
        shares[r].by_row.push_back(factor.rows[at] * scale);
      }
    }
  });
  (layout.shards ? draw_cells : sample_cells)(layout, state, random, shares);
  return shares;
}

void pool(Share& kept, const Share& gone) {
  kept.mass += gone.mass;
  std::ranges::transform(kept.by_row, gone.by_row, kept.by_row.begin(), std::plus());
  std::ranges::transform(kept.by_cell, gone.by_cell, kept.by_cell.begin(), std::plus());
}

State state_from(const Layout& layout, const std::vector<Share>& shares,
                 const std::vector<std::size_t>& alive) {
  State state(layout, static_cast<int>(alive.size()));
  for (std::size_t r = 0; r < alive.size(); ++r) {
    const auto& share = shares[alive[r]];
    state.weights[r] = share.mass;
    const double* events = share.by_row.data();
    for (auto& factor : state.factors) {
      for (auto at = r; at < factor.rows.size(); at += state.stride) {
        factor.rows[at] = *events++ / share.mass;
      }
    }
  }
  state.normalise(layout);
  return state;
}

}  // namespace

State merge_components(const Layout& layout, const State& state, int rank, Random& random,
                       Context& context) {
  auto shares = shares_of(layout, state, random, context);
  const auto order = layout.modes.size();
  const auto count = shares.size();
  const Share nothing{0, std::vector<double>(shares[0].by_row.size()),
                      std::vector<double>(shares[0].by_cell.size())};
  for (auto& share : shares) share.alone = bound_terms(share, nothing, order);
  std::vector<double> costs(count * count);
  const auto price = [&](std::size_t a, std::size_t b) {
    context.poll();
    costs[a * count + b] = costs[b * count + a] =
        bound_terms(shares[a], shares[b], order) - shares[a].alone - shares[b].alone;
  };
  context.parallel_for(count, [&](std::size_t a, int) {
    for (auto b = a + 1; b < count; ++b) price(a, b);
  });
  std::vector<std::size_t> alive = indices_below<std::size_t>(count);
  while (std::ssize(alive) > rank) {
    auto kept = alive[0];
    auto gone = alive[1];
    for (const auto a : alive) {
      for (const auto b : alive) {
        if (a < b && costs[a * count + b] < costs[kept * count + gone]) kept = a, gone = b;
      }
    }
    pool(shares[kept], shares[gone]);
    shares[kept].alone = bound_terms(shares[kept], nothing, order);
    std::erase(alive, gone);
    context.parallel_for(alive.size(), [&](std::size_t other, int) {
      if (alive[other] != kept) price(kept, alive[other]);
    });
  }
  return state_from(layout, shares, alive);
}

}  // namespace tallynet::poisson
