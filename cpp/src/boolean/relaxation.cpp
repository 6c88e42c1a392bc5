#include "boolean/relaxation.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <queue>
#include <tuple>

#include "support/indices.hpp"
#include "tensor/cells.hpp"

namespace tallynet::boolean {
namespace {

constexpr Eigen::Index kMostBlocks = 64;
constexpr Eigen::Index kRandomComponents = 24;
constexpr double kStartingNoise = 0.3;
constexpr int kSweeps = 8;
constexpr Eigen::Index kSlicesPerTask = 64;

Loadings first_loadings(const BooleanModel& model, const Ones& ones, int mode) {
  const Eigen::Index blocks = std::min<Eigen::Index>(std::ssize(model.core), kMostBlocks);
  const auto slices = static_cast<Eigen::Index>(ones.extent(mode));
  Loadings loadings = Loadings::Zero(slices + 1, blocks + kRandomComponents);
  // In a long mode the noise is thinner, or it would drown the blocks.
  const double noise = kStartingNoise * std::min(1.0, 10 / std::sqrt(slices + 1));
  Random random(0, mode);
  std::generate_n(loadings.data(), slices * loadings.cols(),
                  [&] { return static_cast<float>(noise * 2 * (2 * random.uniform() - 1)); });
  for (Eigen::Index block = 0; block < blocks; ++block) {
    for (const Index index : model.factors[mode][model.core[block][mode]]) {
      const Index slice = ones.numbering[mode].number(index);
      if (slice != Numbering::kUnused) loadings(slice, block) += 1;
    }
  }
  return loadings;
}

/// Large enough that the model does not overfit, and so still predicts the unrecorded ones. In a
/// matrix it must match the largest singular value of the noise; with more modes, noise is far
/// harder to fit.
double ridge(const Ones& ones, double wrong_cells) {
  if (ones.order > 2 || ones.count() == 0) return 1;
  const auto root = [&](int mode) {
    return std::sqrt(wrong_cells / static_cast<double>(ones.extent(mode)));
  };
  return 1 + root(0) + root(1);
}

/// Fits one factor to the others. `inverse` is that of the matrix of its normal equations.
void update(std::vector<Loadings>& factors, int mode, const Loadings& inverse, const Ones& ones,
            Context& context) {
  const Fibres& by_slice = ones.fibres[ones.previous(mode)];
  const auto row = [&](Index one, int other) {
    return factors[other].row(ones.at(one)[other].index).array();
  };
  parallel_runs(
      ones.extent(mode), kSlicesPerTask, context, [&](Eigen::Index first, Eigen::Index end) {
        Loadings sums = Loadings::Zero(end - first, inverse.cols());
        Eigen::Array<float, 1, Eigen::Dynamic> product(inverse.cols());
        for (Eigen::Index slice = 0; slice < sums.rows(); ++slice) {
          for (const Entry& entry : by_slice.slice(static_cast<Index>(first + slice))) {
            product = row(entry.one, ones.next(mode));
            for (int other = ones.next(ones.next(mode)); other != mode; other = ones.next(other)) {
              product *= row(entry.one, other);
            }
            sums.row(slice).array() += product;
          }
        }
        // Loadings that the ridge drives to zero would end as subnormal numbers, which are slow.
        sums *= inverse;
        factors[mode].middleRows(first, sums.rows()) = (sums.array().abs() < 1e-6F).select(0, sums);
      });
}

}  // namespace

std::vector<Loadings> relax(const BooleanModel& model, const Ones& ones, double wrong_cells,
                            Context& context) {
  std::vector<Loadings> factors;
  std::vector<Loadings> grams;
  for (int mode = 0; mode < ones.order; ++mode) {
    const Loadings& factor = factors.emplace_back(first_loadings(model, ones, mode));
    grams.emplace_back(factor.transpose() * factor);
  }
  const Eigen::Index rank = factors[0].cols();
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (int mode = 0; mode < ones.order; ++mode) {
      context.report("grading the blocks", sweep, kSweeps);
      Eigen::MatrixXd normal = Eigen::MatrixXd::Ones(rank, rank);
      for (int other = ones.next(mode); other != mode; other = ones.next(other)) {
        normal.array() *= grams[other].cast<double>().array();
      }
      // The relative part outweighs the rounding in the sums above.
      normal.diagonal().array() = (1 + 1e-4) * normal.diagonal().array() + ridge(ones, wrong_cells);
      const Eigen::MatrixXd inverse = normal.ldlt().solve(Eigen::MatrixXd::Identity(rank, rank));
      update(factors, mode, inverse.cast<float>(), ones, context);
      grams[mode] = factors[mode].transpose() * factors[mode];
    }
  }
  return factors;
}

void add_strongest_cells(const std::vector<Loadings>& factors, const Ones& ones,
                         Eigen::Index component, std::size_t count, IndexSet& cells) {
  const auto strength = [&](int mode, Index slice) {
    return std::abs(factors[mode](slice, component));
  };
  Block slices(ones.order);  // Each mode's strongest first.
  for (int mode = 0; mode < ones.order; ++mode) {
    IndexSet& side = slices[mode] = indices_below<Index>(ones.extent(mode));
    std::ranges::stable_sort(side, std::greater{},
                             [&](Index slice) { return strength(mode, slice); });
    side.resize(std::min(side.size(), count));
  }
  // A best-first search. A cell is a row of places in `slices`, and its successors take the next
  // place in one mode. Only the mode that moved last and later ones may move, so no cell is reached
  // twice.
  IndexSet places(ones.order);
  std::priority_queue<std::tuple<float, std::size_t, int>> queue;  // Strength, row, mode.
  for (queue.emplace(0, 0, 0); count > 0 && !queue.empty(); --count) {
    const auto [ignored, row, moved] = queue.top();
    queue.pop();
    for (int mode = 0; mode < ones.order; ++mode) {
      cells.push_back(ones.numbering[mode].index(slices[mode][places[row + mode]]));
      if (mode < moved || places[row + mode] + 1 == std::ssize(slices[mode])) continue;
      float product = 1;
      for (int other = 0; other < ones.order; ++other) {
        places.push_back(places[row + other] + (other == mode ? 1 : 0));
        product *= strength(other, slices[other][places.back()]);
      }
      queue.emplace(product, places.size() - ones.order, mode);
    }
  }
}

}  // namespace tallynet::boolean
