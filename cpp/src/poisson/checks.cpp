#include "poisson/checks.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::poisson {
namespace {

bool is_usable(const std::vector<double>& values) {
  return std::ranges::all_of(values,
                             [](double value) { return value >= 0 && std::isfinite(value); });
}

}  // namespace

void check_options(const PoissonOptions& options, Shape shape) {
  constexpr int kMany = 1'000'000'000;
  check_range("rank", options.rank, 1, PoissonOptions::kLargestRank);
  check_range("starts", options.starts, 1, PoissonOptions::kMostStarts);
  check_range("screen_from", options.screen_from.value_or(0), 0, PoissonOptions::kMostStarts);
  check_range("regroupings", options.regroupings.value_or(0), 0, kMany);
  check_range("max_iterations", options.max_iterations, 0, kMany);
  check_range("inner_iterations", options.inner_iterations, 1, kMany);
  if (!(options.tolerance >= 0)) throw ModelError("tolerance must be 0 or more");
  if (!(options.time_limit >= 0)) throw ModelError("time_limit must be 0 or more seconds");
  if (!options.init) return;
  check_model(*options.init, shape);
  if (std::ssize(options.init->weights) != options.rank) {
    throw ModelError("the start has rank " + std::to_string(options.init->weights.size()) +
                     ", not " + std::to_string(options.rank));
  }
}

void check_model(const CpModel& model) {
  if (model.weights.empty() || model.factors.size() < 2) {
    throw ModelError("a model needs a component and two modes");
  }
  if (!is_usable(model.weights) || !std::ranges::all_of(model.factors, is_usable)) {
    throw ModelError("a model's weights and factors must be finite and not negative");
  }
  for (const auto& factor : model.factors) {
    if (factor.size() % model.weights.size() != 0) {
      throw ModelError("each factor needs one column for each weight");
    }
  }
}

void check_model(const CpModel& model, Shape shape) {
  check_model(model);
  if (std::ssize(model.factors) != std::ssize(shape)) {
    throw ModelError("the model has " + std::to_string(model.factors.size()) +
                     " modes, the tensor " + std::to_string(std::ssize(shape)));
  }
  for (int mode = 0; mode < std::ssize(shape); ++mode) {
    const auto slices = std::ssize(model.factors[mode]) / std::ssize(model.weights);
    if (slices != shape[mode]) {
      throw ModelError("mode " + std::to_string(mode) + " has " + std::to_string(slices) +
                       " slices in the model, " + std::to_string(shape[mode]) + " in the tensor");
    }
  }
}

void check_mode(int mode, std::size_t order) {
  check_range("a mode", mode, 0, static_cast<int>(order) - 1);
}

void check_cells(std::span<const std::int32_t> cells, Shape shape, std::int32_t least) {
  const auto order = shape.size();
  if (cells.size() % order != 0) {
    throw ModelError("each cell needs " + std::to_string(order) + " indices");
  }
  for (std::size_t mode = 0; mode < order; ++mode) {
    for (auto at = mode; at < cells.size(); at += order) {
      if (cells[at] >= least && cells[at] < shape[mode]) continue;
      throw ModelError("row " + std::to_string(at / order) + ": index " +
                       std::to_string(cells[at]) + " is outside mode " + std::to_string(mode));
    }
  }
}

void check_missing(const MissingCells& missing, Shape shape) {
  check_cells(missing.cells, shape);
  for (const auto& block : missing.blocks) {
    if (block.size() != shape.size()) {
      throw ModelError("a missing block needs a list of slices for each of the " +
                       std::to_string(shape.size()) + " modes");
    }
    for (std::size_t mode = 0; mode < shape.size(); ++mode) {
      const std::string name = "a missing slice of mode " + std::to_string(mode);
      for (const auto slice : block[mode]) check_range(name, slice, 0, shape[mode] - 1);
    }
  }
}

}  // namespace tallynet::poisson
