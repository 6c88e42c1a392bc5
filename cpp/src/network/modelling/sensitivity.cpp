// Turns the gradient by single entries into slopes along which each row still sums to 1.
#include <span>

#include "tallynet/diagnosis.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet {
namespace {

/// Appends, for each entry, its own slope less the weighted mean slope of the rest of its row.
void append_row(std::span<const double> values, std::span<const double> slopes,
                std::vector<double>& out) {
  // Sums from both ends give "all but one" without a subtraction.
  struct Sums {
    double weight = 0;
    double weighted = 0;
    double plain = 0;
  };
  const auto with = [&](Sums sums, std::size_t i) {
    return Sums{sums.weight + values[i], sums.weighted + values[i] * slopes[i],
                sums.plain + slopes[i]};
  };
  std::vector<Sums> after(values.size() + 1);
  for (std::size_t i = values.size(); i-- > 0;) after[i] = with(after[i + 1], i);
  Sums before;
  for (std::size_t i = 0; i < values.size(); before = with(before, i++)) {
    const Sums& rest = after[i + 1];
    const double weight = before.weight + rest.weight;
    const auto others = static_cast<double>(values.size() - 1);
    // If the rest of the row is zeros, they all move alike.
    out.push_back(weight > 0   ? slopes[i] - (before.weighted + rest.weighted) / weight
                  : others > 0 ? slopes[i] - (before.plain + rest.plain) / others
                               : 0);
  }
}

std::vector<double> slopes_within_rows(const Model& model, const Gradient& gradient) {
  const std::vector<double> values = parameter_values(model);
  std::vector<double> slopes;
  for (int factor = 0; factor < std::ssize(model.factors()); ++factor) {
    for (const ParameterGradient& own : parameter_gradients(model, gradient, factor)) {
      if (own.shape.empty()) {
        slopes.insert(slopes.end(), {-own.values[0], own.values[0]});
        continue;
      }
      const std::size_t width = own.shape.back();
      for (std::size_t at = 0; at < own.values.size(); at += width)
        append_row({&values[slopes.size()], width}, {&own.values[at], width}, slopes);
    }
  }
  return slopes;
}

}  // namespace

Sensitivity sensitivity(const Model& model, const Finding& of, const Evidence& evidence,
                        const QueryOptions& options) {
  if (!model.is_bayesian()) throw ModelError("sensitivity needs a Bayesian network");
  const Gradient posterior = gradient(model, evidence, of, options);
  return {posterior.value, slopes_within_rows(model, posterior),
          slopes_within_rows(model, gradient(model, evidence, {}, options))};
}

}  // namespace tallynet
