// Splits components in two, so that a descent can give each half a pattern of its own.
#include <algorithm>

#include "poisson/regroup.hpp"
#include "support/indices.hpp"

namespace tallynet::poisson {

int widest_rank(int rank) { return rank + 1 + rank / 2; }

State split_components(const Layout& layout, const State& state, int round, Random& random) {
  // Many splits suit patterns that lie apart, few suit ones that overlap.
  const auto choices = static_cast<std::uint32_t>(widest_rank(state.rank) - state.rank);
  const bool in_turn = round < 2;
  const int rank = state.rank + static_cast<int>(in_turn ? choices : 1 + random.below(choices));
  State wide(layout, rank);
  std::vector<int> parents = indices_below(rank);
  for (int r = 0; r < state.rank; ++r) wide.weights[r] = state.mass(r);
  std::vector<int> by_mass(parents.begin(), parents.begin() + state.rank);
  std::ranges::stable_sort(by_mass, {},
                           [&](int r) { return (round == 0 ? -1 : 1) * wide.weights[r]; });
  std::vector<bool> split(rank);
  for (int child = state.rank; child < rank; ++child) {
    int chosen = 0;
    double left = random.uniform() * layout.total;
    for (; chosen < child - 1 && left >= wide.weights[chosen]; ++chosen)
      left -= wide.weights[chosen];
    if (in_turn) chosen = by_mass[child - state.rank];
    parents[child] = parents[chosen];
    wide.weights[child] = wide.weights[chosen] /= 2;
    split[child] = split[chosen] = true;
  }
  // A little of the data's own margins lets slices return to components that had dropped them.
  const double blur = 0.05 + 0.3 * random.uniform();
  for (std::size_t mode = 0; mode < layout.modes.size(); ++mode) {
    const auto& factor = state.factors[mode];
    const double* from = factor.rows.data();
    double* to = wide.factors[mode].rows.data();
    for (const double events : layout.modes[mode].row_totals) {
      for (int r = 0; r < rank; ++r) {
        const double share = from[parents[r]] / factor.column_sums[parents[r]];
        to[r] = (1 - blur) * share + blur * events / layout.total;
        if (split[r]) to[r] *= 0.05 + 1.9 * random.uniform();
      }
      from += state.stride;
      to += wide.stride;
    }
  }
  wide.normalise(layout);
  return wide;
}

}  // namespace tallynet::poisson
