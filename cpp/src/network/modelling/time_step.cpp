#include "network/modelling/time_step.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <utility>

#include "network/model/parameter_layout.hpp"
#include "network/query/plan_set.hpp"
#include "network/query/scratch_network.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet::engine {

TimeStep::TimeStep(const Dynamic& chain) : start{Wide(1.0)} {
  ScratchNetwork network(chain.step());
  std::vector<int> before;
  std::vector<int> now;
  for (const auto& [root, variable] : chain.previous()) {
    before.push_back(root);
    now.push_back(variable);
    const std::vector<double> prior = chain.step().table(root);
    Message finer;
    for (const Wide& weight : start) {
      for (const double chance : prior) finer.push_back((weight * Wide(chance)).tidy());
    }
    start = std::move(finer);
    network.make_weights(root);
  }
  no_future.assign(start.size(), Wide(1.0));
  first_marginal_ = network.size();
  for (int variable = 0; variable < first_marginal_; ++variable) network.add_weights({variable});
  past_ = network.add_weights(before);
  future_ = network.add_weights(now);
  network_ = network.build();

  values_ = parameter_values(network_);
  table_at_.resize(network.size());
  for (const ParameterBlock& block : parameter_blocks(network_)) {
    table_at_[block.factor] = block.offset;
    if (block.factor >= first_marginal_ || std::ranges::find(before, block.factor) != before.end())
      std::fill_n(&values_[block.offset], block.size, 1.0);
  }
}

// A table holds doubles, whose range is smaller than that of a message. So the message is cut into
// bands of weights of like size, and the step runs once for each band.
template <class Visit>
void TimeStep::for_each_band(const Message& message, int factor, Visit visit) {
  constexpr std::int64_t kBitsInBand = 256;
  constexpr std::int64_t kNone = std::numeric_limits<std::int64_t>::min();
  for (std::int64_t below = std::numeric_limits<std::int64_t>::max();;) {
    std::int64_t top = kNone;
    for (const Wide& weight : message) {
      if (weight.mantissa != 0 && weight.exponent < below) top = std::max(top, weight.exponent);
    }
    if (top == kNone) return;
    double* entry = &values_[table_at_[factor]];
    for (const Wide& weight : message) {
      const bool inside = weight.exponent <= top && weight.exponent >= top - kBitsInBand;
      *entry++ = inside ? weight.on_scale(top) : 0;
    }
    visit(Wide(1.0, top));
    below = top - kBitsInBand;
  }
}

void TimeStep::run(const Message& past, const Message& future, const Evidence& evidence,
                   const QueryOptions& options, Answer& answer) {
  answer.total = Wide();
  answer.forwards.assign(past.size(), Wide());
  answer.backwards.assign(past.size(), Wide());
  answer.shares.assign(values_.size(), 0);
  answer.stats = {};
  for_each_band(past, past_, [&](const Wide& past_scale) {
    for_each_band(future, future_, [&](const Wide& future_scale) {
      set_parameters(network_, values_);
      try {
        add(gradient(network_, evidence, {}, options), past_scale, future_scale, answer);
      } catch (const ImpossibleEvidence&) {
        return;  // Other bands may still allow the evidence.
      }
    });
  });
  if (answer.total.mantissa == 0)
    throw ImpossibleEvidence("the evidence is impossible after the steps before it");
  for (std::size_t i = 0; i < past.size(); ++i) {
    answer.forwards[i] = answer.forwards[i] / answer.total;
    answer.backwards[i] = answer.backwards[i] / answer.total;
    // This product is the smoothed posterior. If it rounds to 0, the weight would only cost a band.
    if (static_cast<double>(past[i] * answer.backwards[i]) == 0) answer.backwards[i] = Wide();
  }
}

void TimeStep::add(const Gradient& found, const Wide& past_scale, const Wide& future_scale,
                   Answer& answer) const {
  const double bits = std::floor(found.value / std::numbers::ln2);
  const Wide total(std::exp(found.value - bits * std::numbers::ln2),
                   static_cast<std::int64_t>(bits));
  const auto add_inside_band = [&](Message& message, int factor, const Wide& scale) {
    const std::vector<double>& slopes = found.factors[factor].values;
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      if (values_[table_at_[factor] + i] != 0) message[i] += Wide(slopes[i]) * total * scale;
    }
  };
  add_inside_band(answer.forwards, future_, past_scale);
  add_inside_band(answer.backwards, past_, future_scale);

  const Wide before = answer.total;
  const Wide more = total * past_scale * future_scale;
  answer.total = (answer.total += more).tidy();
  const auto old_weight = static_cast<double>(before / answer.total);
  const auto new_weight = static_cast<double>(more / answer.total);
  const std::vector<double> shares = values_times_derivatives(network_, found.factors);
  for (std::size_t i = 0; i < shares.size(); ++i)
    answer.shares[i] = answer.shares[i] * old_weight + shares[i] * new_weight;
  add_stats(answer.stats, found.stats);
}

}  // namespace tallynet::engine
