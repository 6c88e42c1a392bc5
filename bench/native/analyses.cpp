// What is built on the engine: diagnosis, decisions, learning, fault trees and networks over time.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "features.hpp"
#include "tallynet/decisions.hpp"
#include "tallynet/diagnosis.hpp"
#include "tallynet/dynamic.hpp"
#include "tallynet/learning.hpp"
#include "tallynet/reliability.hpp"
#include "workloads.hpp"

namespace tallynet::bench {

/// A test in the middle of the network guides a bet on the variable before it.
void time_modelling(const Report& report) {
  const std::vector<Node> nodes = random_nodes(report.size(40, 1000), 6, Random(report.seed));
  const Size size{nodes.size(), "nodes"};
  const int hidden = static_cast<int>(nodes.size()) / 20 * 10;
  Evidence evidence;
  for (int v = 9; v < std::ssize(nodes); v += 10) evidence.push_back({v, 0});
  Network net(nodes);
  const auto asked = report.time([&] { return infer(net, evidence, {one_thread}); });
  const Baseline baseline{"a repeated infer", asked.seconds};
  const double chance = asked.answer[hidden][0];
  report.measure(
      "sensitivity", baseline, size,
      [&] { return sensitivity(net, {hidden, 0}, evidence, {one_thread}); },
      [&](const Sensitivity& found) { return near(found.value, chance); });

  const Explanation best = mpe(net, evidence, {one_thread});
  report.measure(
      "the ten best explanations", baseline, size,
      [&] { return best_explanations(net, best.variables, 10, evidence, {one_thread}); },
      [&](const auto& found) { return near(found.at(0).log_probability, best.log_probability); });

  // Betting wins 1 in the first state, and passing is worth a third in any.
  const int states = nodes[hidden].states.size();
  std::vector<double> gains(states, 1.0 / 3);
  gains.resize(2 * gains.size());
  gains[states] = 1;
  net.add("bet", Decision{{nodes[hidden + 1].name}}, {"no", "yes"});
  net.add("gain", Utility{gains, {"bet", nodes[hidden].name}});
  report.measure(
      "decide", baseline, size, [&] { return decide(net, evidence, {one_thread}); },
      [&](const Strategy& found) {
        return found.expected_utility > std::max(chance, 1.0 / 3) - 1e-9;
      });
}

void time_learning(const Report& report) {
  constexpr int kNodes = 30;
  const Network net(random_nodes(kNodes, 6, Random(report.seed)));
  const Size size{static_cast<std::size_t>(report.size(500, 10'000)), "rows"};
  std::vector<std::int32_t> states = sample(net, size.amount, report.seed, {}, {one_thread});
  Cases cases{std::vector<int>(kNodes), size.amount, states};
  std::iota(cases.variables.begin(), cases.variables.end(), 0);
  const auto log_likelihood = [&](const Network& model) {
    const std::vector<double> rows = infer_batch(model, cases, {one_thread}).log_evidence;
    return std::reduce(rows.begin(), rows.end());
  };
  const auto time_fit = [&](const char* what) {
    const auto truth = report.time([&] { return log_likelihood(net); });
    const Baseline baseline{"infer_batch of the rows", truth.seconds};
    report.measure(
        what, baseline, size, [&] { return fit(net, cases, {}, {.prior = 0}, {{one_thread}}); },
        [&](const Fit& found) {
          return found.log_likelihood > truth.answer &&
                 near(found.log_likelihood, log_likelihood(found.network));
        });
    return baseline;
  };
  const Baseline baseline = time_fit("fit, complete rows");
  report.measure(
      "learn_structure", baseline, size,
      [&] { return learn_structure(net.variables(), cases, {one_thread}); },
      [&](const LearnedStructure& found) {
        return near(log_likelihood(found.network), log_likelihood(net), 0.1);
      });
  Random random(report.seed, 1);
  for (std::int32_t& state : states) state = random.uniform() < 0.2 ? -1 : state;
  time_fit("fit by EM, a fifth missing");
}

/// Each system fails with two of its three trains, and a train with its pump or its power bus.
void time_reliability(const Report& report) {
  constexpr int kTrains = 3;
  constexpr double kChance = 1e-3;
  const int systems = report.size(10, 300);
  Network net;
  std::vector<int> events;
  const auto add_event = [&](const std::string& name) {
    events.push_back(net.add(name, Bernoulli{kChance}));
    return name;
  };
  for (int train = 0; train < kTrains; ++train) add_event(label("bus", train));
  Or any;
  for (int system = 0; system < systems; ++system) {
    AtLeast two{2};
    for (int train = 0; train < kTrains; ++train) {
      const int number = system * kTrains + train;
      net.add(label("train", number), Or{{add_event(label("pump", number)), label("bus", train)}});
      two.parents.emplace_back(label("train", number));
    }
    net.add(label("system", system), two);
    any.parents.emplace_back(label("system", system));
  }
  const int top = net.add("top", any);
  const std::vector chances(events.size(), kChance);
  const Size size{events.size(), "events"};

  // The plant works with every bus up, or with one down and all pumps of the other two running.
  const double up = 1 - kChance;
  const double works = std::pow(up, 3) * std::pow(up * up * (1 + 2 * kChance), systems) +
                       3 * kChance * std::pow(up, 2 + 2 * systems);
  const auto fresh = [&] { return TopEvent(net, top, events); };
  const auto first = report.time([&] { return fresh().probabilities(chances, 1, {one_thread}); });
  TopEvent planned = fresh();
  const auto again = report.time([&] { return planned.probabilities(chances, 1, {one_thread}); });
  report.row("a fault tree's probability", first.seconds, {"the same again", again.seconds}, size,
             near(first.answer[0], 1 - works) && near(again.answer, first.answer));
  const Baseline baseline{"its probability", first.seconds};
  report.measure(
      "its importance", baseline, size, [&] { return fresh().importance(chances, {one_thread}); },
      [&](const Importance& found) {
        return near(up * found.if_absent[0] + kChance * found.if_occurs[0], 1 - works);
      });
  report.measure(
      "its cut sets, counted", baseline, size,
      [&] { return fresh().cut_sets(chances, {}, 0, {one_thread}).count_by_order(one_thread); },
      [&](const auto& counts) { return counts.at(2).at(0) == 3U + 9U * systems; });
}

/// A hidden state that mostly stays, and a noisy sign of it.
void time_dynamic(const Report& report) {
  Network step;
  const int before = step.add("before", Bernoulli{0.5});
  const int now = step.add("now", Table{{0.9, 0.1, 0.2, 0.8}, {"before"}});
  const int sign = step.add("sign", Table{{0.7, 0.3, 0.1, 0.9}, {"now"}});
  const Dynamic chain(step, {{before, now}});
  const Size size{static_cast<std::size_t>(report.size(100, 100'000)), "steps"};
  Random random(report.seed);
  std::vector<std::int32_t> signs(size.amount);
  for (std::int32_t& state : signs) state = static_cast<int>(random.below(2));
  const auto by_hand = report.time([&] {
    double on = 0.5;
    for (const std::int32_t state : signs) {
      const double prior = 0.1 + 0.7 * on;
      const double weight = prior * (state == 1 ? 0.9 : 0.1);
      on = weight / (weight + (1 - prior) * (state == 1 ? 0.3 : 0.7));
    }
    return on;
  });
  const Baseline baseline{"a filter for this one model", by_hand.seconds};
  const Cases steps{{sign}, size.amount, signs};
  const QueryOptions options{one_thread, std::vector{now}};
  const auto ends_alike = [&](const BatchPosterior& found) {
    return near(found.probabilities[0].back(), by_hand.answer);
  };
  report.measure(
      "Dynamic::filter", baseline, size, [&] { return chain.filter(steps, options); }, ends_alike);
  report.measure(
      "Dynamic::smooth", baseline, size, [&] { return chain.smooth(steps, options); }, ends_alike);
}

}  // namespace tallynet::bench
