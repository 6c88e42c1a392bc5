// Link prediction. A cell's score is a logistic regression on a few features: the relaxed model's
// value, whether a block covers the cell, and for each mode whether the rest of its fibre is empty.
// An empty fibre can mean two things. If each person has one birthplace, it is missing its one, and
// its cells are likelier. If the model expects many ones in it, it was probably ruled out as a
// whole, as a relation of a thing to itself often is.
#include "tallynet/links.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <string>
#include <utility>

#include "boolean/relaxation.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"
#include "tensor/cells.hpp"

namespace tallynet {

using namespace boolean;

namespace {

constexpr double kFewCells = 250'000;
constexpr std::size_t kCellsPerComponent = 1000;
constexpr std::size_t kRandomCells = 1000;
constexpr std::size_t kMostExamples = 50'000;
constexpr std::size_t kCellsPerTask = 1024;

/// A column for each cell.
using Features = Eigen::MatrixXd;

void add_block_cells(const Block& block, IndexSet& cells) {
  check_count(static_cast<std::size_t>(std::min(volume(block), 1e18)) +
              cells.size() / block.size());
  for (std::size_t cell = 0; cell < static_cast<std::size_t>(volume(block)); ++cell) {
    std::size_t rest = cell;
    for (const IndexSet& side : block) {
      cells.push_back(side[rest % side.size()]);
      rest /= side.size();
    }
  }
}

Eigen::ArrayXd chances(const Features& features, const Eigen::VectorXd& weights) {
  return 1 / (1 + (-(features.transpose() * weights).array()).min(700.0).exp());
}

/// Newton's method, with a unit ridge that keeps the weights finite where the features never err.
Eigen::VectorXd regress(const Features& features, const Eigen::ArrayXd& outcomes) {
  constexpr int kMostSteps = 30;
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(features.rows());
  for (int step = 0; step < kMostSteps; ++step) {
    const Eigen::ArrayXd chance = chances(features, weights);
    const Features scaled = features * (chance * (1 - chance)).matrix().asDiagonal();
    Eigen::MatrixXd curvature = scaled * features.transpose();
    curvature.diagonal().array() += 1;
    const Eigen::VectorXd slope = features * (outcomes - chance).matrix() - weights;
    const Eigen::VectorXd change = curvature.ldlt().solve(slope);
    weights += change / std::max(1.0, change.norm() / 4);  // A long step could overshoot.
    if (change.norm() < 1e-2) break;
  }
  return weights;
}

}  // namespace

class LinkScorer::Fit {
 public:
  Fit(BooleanModel model, const SparseTensor& tensor, Context& context)
      : model_(std::move(model)), shape_(tensor.shape()), ones_(tensor, context) {
    const BooleanErrors errors = count_errors(model_, tensor, context.control());
    const auto wrong_cells = static_cast<double>(errors.missed_ones + errors.false_ones);
    factors_ = relax(model_, ones_, wrong_cells, context);
    for (const Loadings& factor : factors_) totals_.emplace_back(factor.colwise().sum());
    // The weights are learned on the kind of cells that will be ranked, be they ones or zeros.
    const SparseTensor promising = candidates(0, context);
    const std::size_t stride = 1 + promising.nonzeros() / kMostExamples;
    Random random(0);
    IndexSet examples;
    for (std::size_t cell = 0; cell < promising.nonzeros(); ++cell) {
      if (random.below(stride) != 0) continue;
      for (int mode = 0; mode < ones_.order; ++mode)
        examples.push_back(promising.index(cell, mode));
    }
    Eigen::ArrayXd outcomes;
    const Features all = features(examples, predict(model_, examples, context.control()), outcomes);
    weights_ = regress(all, outcomes);
  }

  /// Sets `is_one` too, for each cell.
  std::vector<double> score(std::span<const Index> cells, std::vector<std::uint8_t>& is_one,
                            Context& context) const {
    const std::vector<std::uint8_t> covered = predict(model_, cells, context.control());
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if (cells[at] < 0 || cells[at] >= shape_[at % shape_.size()]) {
        throw ModelError("cell " + std::to_string(at / shape_.size()) + " is outside the shape");
      }
    }
    std::vector<double> scores(covered.size());
    is_one.resize(covered.size());
    parallel_runs(scores.size(), kCellsPerTask, context, [&](std::size_t first, std::size_t end) {
      const std::size_t count = end - first;
      Eigen::ArrayXd outcomes;
      const Features some = features(cells.subspan(first * ones_.order, count * ones_.order),
                                     std::span(covered).subspan(first, count), outcomes);
      const Eigen::ArrayXd chance = chances(some, weights_);
      std::copy_n(chance.data(), count, &scores[first]);
      std::copy_n(outcomes.data(), count, &is_one[first]);
    });
    return scores;
  }

  /// The distinct cells that may score well, with room for `wanted` zeros among them.
  [[nodiscard]] SparseTensor candidates(std::size_t wanted, Context& context) const {
    IndexSet cells;
    if (ones_.cells <= std::max(kFewCells, 4.0 * static_cast<double>(wanted))) {
      Block whole;
      for (const std::int32_t size : shape_) whole.push_back(indices_below<Index>(size));
      add_block_cells(whole, cells);
    } else if (ones_.count() > 0) {
      for (const Cell& cell : model_.core) add_block_cells(block_at(model_.factors, cell), cells);
      add_graded_cells(wanted, cells, context);
      Random random(1);
      for (std::size_t at = 0; at < kRandomCells * shape_.size(); ++at) {
        cells.push_back(static_cast<Index>(random.below(shape_[at % shape_.size()])));
      }
    }
    return tensor_of(cells, {}, shape_, context.control());
  }

 private:
  using Row = Eigen::Array<float, 1, Eigen::Dynamic>;

  void add_graded_cells(std::size_t wanted, IndexSet& cells, Context& context) const {
    // A component's sum of squares is about the number of ones that it stands for.
    Row sizes = Row::Ones(factors_[0].cols());
    for (const Loadings& factor : factors_) sizes *= factor.colwise().squaredNorm().array();
    for (Eigen::Index component = 0; component < sizes.size(); ++component) {
      context.report("listing likely cells", static_cast<double>(component),
                     static_cast<double>(sizes.size()));
      if (sizes[component] == 0) continue;
      const double ones = std::min<double>(sizes[component], ones_.count());
      const double zeros =
          static_cast<double>(wanted) * std::min(8.0 * sizes[component] / sizes.sum(), 2.0);
      const std::size_t count = kCellsPerComponent + static_cast<std::size_t>(2 * ones + zeros);
      add_strongest_cells(factors_, ones_, component, count, cells);
    }
  }

  /// No feature reads the cell's own value, which goes in `outcomes`.
  Features features(std::span<const Index> cells, std::span<const std::uint8_t> covered,
                    Eigen::ArrayXd& outcomes) const {
    constexpr double kFaint = 0.02;  // Above this value, ratios count and not differences.
    const int order = ones_.order;
    Features found = Features::Zero(3 + 2 * order, std::ssize(covered));
    outcomes.resize(found.cols());
    Cell cell(order);
    Row product(totals_[0].size());
    // The relaxed model's sum over the fibre along `summed`, or its value at the cell.
    const auto expected = [&](int summed) -> double {
      product.setOnes();
      for (int mode = 0; mode < order; ++mode) {
        if (mode == summed) {
          product *= totals_[mode];
        } else {
          product *= factors_[mode].row(cell[mode]).array();
        }
      }
      return product.sum();
    };
    for (Eigen::Index at = 0; at < found.cols(); ++at) {
      for (int mode = 0; mode < order; ++mode) {
        const Index number = ones_.numbering[mode].number(cells[at * order + mode]);
        cell[mode] = number == Numbering::kUnused ? static_cast<Index>(ones_.extent(mode)) : number;
      }
      const double value = expected(-1);
      found.col(at).head<3>() << 1, std::asinh(value / kFaint), covered[at];
      for (int mode = 0; mode < order; ++mode) {
        const auto fibre = ones_.fibre_at(cell, mode);
        if (mode == 0) outcomes[at] = holds(fibre, cell[0], &Entry::index) ? 1 : 0;
        if (static_cast<double>(fibre.size()) > outcomes[at]) continue;
        found(3 + 2 * mode, at) = 1;
        found(4 + 2 * mode, at) = std::log1p(std::max(expected(mode) - value, 0.0));
      }
    }
    return found;
  }

  BooleanModel model_;
  std::vector<std::int32_t> shape_;
  Ones ones_;
  std::vector<Loadings> factors_;
  std::vector<Row> totals_;  ///< Of each factor's columns.
  Eigen::VectorXd weights_;
};

LinkScorer::LinkScorer(const BooleanModel& model, const SparseTensor& tensor,
                       const Control& control) {
  Context context(control);
  fit_ = std::make_shared<const Fit>(model, tensor, context);
}

std::vector<double> LinkScorer::score(std::span<const std::int32_t> cells,
                                      const Control& control) const {
  Context context(control);
  std::vector<std::uint8_t> is_one;
  return fit_->score(cells, is_one, context);
}

Suggestions LinkScorer::suggest(std::size_t count, const Control& control) const {
  constexpr std::size_t kMostSuggestions = 10'000'000;
  if (count > kMostSuggestions) {
    throw TooLarge("at most 10,000,000 cells can be suggested", static_cast<double>(count),
                   kMostSuggestions);
  }
  Context context(control);
  const SparseTensor cells = fit_->candidates(count, context);
  std::vector<std::uint8_t> is_one;
  const std::vector<double> scores = fit_->score(cells.indices(), is_one, context);
  std::vector<std::pair<double, std::size_t>> zeros;
  for (std::size_t at = 0; at < scores.size(); ++at) {
    if (is_one[at] == 0) zeros.emplace_back(-scores[at], at);
  }
  count = std::min(count, zeros.size());
  std::ranges::partial_sort(zeros, zeros.begin() + static_cast<std::ptrdiff_t>(count));
  Suggestions best;
  for (const auto& [loss, at] : std::span(zeros).first(count)) {
    for (int mode = 0; mode < cells.order(); ++mode) best.cells.push_back(cells.index(at, mode));
    best.scores.push_back(-loss);
  }
  return best;
}

}  // namespace tallynet
