// Diagnosis, decisions and time, against enumeration.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include "networks.hpp"
#include "oracle.hpp"

using namespace tallynet;
using namespace tallynet::testing;
using doctest::Approx;

TEST_SUITE_BEGIN("modelling");

namespace {

/// Two coupled parts, a gate that senses them, and a part that remembers two steps.
Dynamic coupled_parts(Dice& dice) {
  Network step;
  step.add("a before", Table{dice.rows(1, 2)});
  step.add("b before", Table{dice.rows(1, 3)});
  step.add("a before that", Table{dice.rows(1, 2)});
  step.add("a", Table{dice.rows(12, 2), {"a before", "b before", "a before that"}});
  step.add("b", Table{dice.rows(6, 3), {"b before", "a"}});
  step.add("alarm", NoisyOr{{{"a", dice.chance()}, {{"b", "2"}, dice.chance()}}, 0.1});
  return {step, {{0, 3}, {1, 4}, {2, 0}}};
}

}  // namespace

TEST_CASE("what the graph calls independent is independent") {
  int separated = 0;
  for (int seed = 0; seed < 60; ++seed) {
    const Model model = mixed_network(seed).model;
    Dice dice(seed);
    const int a = dice.below(3);
    const int b = 3 + dice.below(3);
    const int given = 6 + dice.below(3);
    if (!independent(model, {a}, {b}, {given})) continue;
    ++separated;
    const Evidence evidence{{given, sample(model, 1, seed)[given]}};
    const Enumeration all(model, evidence);
    CHECK(all.joint({a, b})[0] == Approx(all.joint({a})[0] * all.joint({b})[0]));
  }
  CHECK((separated > 10 && separated < 50));
  CHECK(!independent(grid(2, 2), {0}, {3}, {1}));
  CHECK(independent(grid(2, 2), {0}, {3}, {1, 2}));
}

TEST_CASE("sensitivity predicts the answer after a row has moved") {
  for (int seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    auto [model, evidence] = mixed_network(seed);
    const Sensitivity found = sensitivity(model, {2, 1}, evidence);
    const std::vector<double> values = parameter_values(model);
    Dice dice(seed);
    for (const ParameterBlock& block : parameter_blocks(model)) {
      const std::size_t entry = block.offset + dice.below(static_cast<int>(block.size));
      if (values[entry] > 0.9 || dice.below(3) > 0) continue;
      std::vector<double> moved = values;
      const std::size_t row = entry - (entry - block.offset) % block.width;
      for (int i = 0; i < block.width; ++i) moved[row + i] *= 1 - 0.05 / (1 - values[entry]);
      moved[entry] = values[entry] + 0.05;
      Model other = model;
      set_parameters(other, moved);
      CHECK(found.after(entry, 0.05) == Approx(infer(other, evidence)[2][1]));
    }
  }
}

TEST_CASE("the best explanations come in order") {
  const std::vector variables{0, 3, 6, 7, 8};
  for (int seed = 0; seed < 23; ++seed) {
    CAPTURE(seed);
    const auto [model, evidence] = seed < 22 ? mixed_network(seed) : Problem{grid(3, 2)};
    const Enumeration all(model, evidence);
    const std::vector<double> chances = all.joint(variables);
    std::vector<double> sorted = chances;
    std::erase(sorted, 0.0);
    std::ranges::sort(sorted, std::greater());
    const std::vector<Explanation> best = best_explanations(model, variables, 9, evidence);
    REQUIRE(best.size() == std::min<std::size_t>(9, sorted.size()));
    for (std::size_t k = 0; k < best.size(); ++k) {
      std::size_t place = 0;
      for (std::size_t i = 0; i < variables.size(); ++i)
        place = place * model.variables()[variables[i]].states.size() + best[k].states[i];
      CHECK(chances[place] / sorted[k] == Approx(1));
      CHECK(std::exp(best[k].log_probability) / all.total() / sorted[k] == Approx(1));
      CHECK(std::ranges::count(best, best[k].states, &Explanation::states) == 1);
    }
  }
}

TEST_CASE("no pair of policies beats the chosen one") {
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const auto utility = [&](int count) {
      std::vector<double> values(count);
      for (double& value : values) value = dice.below(200) - 120;
      return values;
    };
    Network net;
    net.add("cause", Bernoulli{dice.chance()});
    net.add("sign", NoisyOr{{{"cause", dice.chance()}}, 0.2});
    net.add("test", Decision{{"sign"}});
    net.add("result", Table{dice.rows(4, 2), {"cause", "test"}});
    net.add("treat", Decision{{"result"}});
    net.add("cost", Utility{utility(2), {"test"}});
    net.add("gain", Utility{utility(8), {"cause", "treat", "test"}});
    const Evidence evidence = seed % 2 == 0 ? Evidence{} : Evidence{{0, -1, {0.3, 0.9}}};

    // The second decision remembers the first and its sign: 2^2 x 2^8 pairs of policies.
    Network rooted = net;
    for (const char* name : {"test", "treat"}) rooted.replace(name, Bernoulli{0.5});
    const std::vector<double> worlds = Enumeration(rooted, evidence).joint({0, 1, 2, 3, 4});
    double best = -1e300;
    for (int policies = 0; policies < 1024; ++policies) {
      double expected = 0;
      for (int world = 0; world < 32; ++world) {
        const int test = world / 4 % 2;
        const int treat = world % 2;
        if ((policies >> (world / 8 % 2)) % 2 != test ||
            (policies >> (2 + world / 2 % 8)) % 2 != treat)
          continue;
        expected += 4 * worlds[world] *
                    (net.utilities()[0].values[test] +
                     net.utilities()[1].values[world / 16 * 4 + treat * 2 + test]);
      }
      best = std::max(best, expected);
    }
    const Strategy strategy = decide(net, evidence);
    CHECK(strategy.expected_utility == Approx(best));
    CHECK(expected_utilities(strategy.network, {}, evidence)[0] == Approx(best));
  }
}

TEST_CASE("filtering and smoothing match the unrolled network") {
  constexpr std::size_t kSteps = 6;
  for (int seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Dynamic chain = coupled_parts(dice);
    const auto [unrolled, place] = chain.unroll(kSteps);
    const std::vector<std::int32_t> world = sample(unrolled, 1, seed);
    std::vector<std::int32_t> states(2 * kSteps, -1);
    for (std::size_t t = 0; t < kSteps; ++t) {
      if (dice.below(4) > 0) states[t] = world[place[t * 6 + 5]];
      if (dice.below(4) == 0) states[kSteps + t] = world[place[t * 6 + 4]];
    }
    const Cases steps{{5, 4}, kSteps, states};
    const BatchPosterior filtered = chain.filter(steps);
    const BatchPosterior smoothed = chain.smooth(steps);
    Tracker tracker(chain);
    Evidence so_far;
    double log_evidence = 0;
    for (std::size_t t = 0; t < kSteps; ++t) {
      for (const Finding& finding : evidence_of(steps, t))
        so_far.push_back({place[t * 6 + finding.variable], finding.state});
      const Posterior now = infer(unrolled, so_far);
      CHECK(gap(row_of(filtered, t), tracker.update(evidence_of(steps, t))) < 1e-12);
      CHECK(gap(std::span(filtered.probabilities[1]).subspan(3 * t, 3), now[place[t * 6 + 4]]) <
            1e-12);
      CHECK((log_evidence += filtered.log_evidence[t]) == Approx(now.log_evidence));
    }
    const Posterior in_the_end = infer(unrolled, so_far);
    for (std::size_t t = 0; t < kSteps; ++t)
      CHECK(gap(std::span(smoothed.probabilities[0]).subspan(2 * t, 2),
                in_the_end[place[t * 6 + 3]]) < 1e-12);
  }
}

TEST_CASE("a state comes back from below the least double") {
  Network step;
  step.add("kind before", Bernoulli{0.5});
  step.add("kind", Table{{1, 0, 0, 1}, {"kind before"}});
  step.add("seen", Table{{0.99, 0.01, 0.01, 0.99}, {"kind"}});
  std::vector<std::int32_t> seen(801, 1);
  std::fill_n(seen.begin(), 400, 0);
  const Dynamic chain(step, {{0, 1}});
  CHECK(chain.filter({{2}, seen.size(), seen}).probabilities[0].back() == Approx(0.99));
  CHECK(chain.smooth({{2}, seen.size(), seen}).probabilities[0][2 * 399 + 1] == Approx(0.99));
}

TEST_CASE("a fair bet ties with no bet, so the first choice wins") {
  for (int tenths = 1; tenths < 10; ++tenths) {
    for (const double stake : {1, 7, 13}) {
      Network net;
      net.add("lose", Bernoulli{tenths / 10.0});
      net.add("bet", Decision{});
      net.add("gain", Utility{{0, stake * tenths, 0, stake * (tenths - 10)}, {"lose", "bet"}});
      CHECK(decide(net).policies.at(0).choices == std::vector{0});
    }
  }
}

TEST_CASE("an unrolled network has each step's utilities") {
  Network step;
  step.add("up before", Bernoulli{1});
  step.add("up", Table{{1, 0, 0.5, 0.5}, {"up before"}});
  step.add("income", Utility{{0, 0, 1, 8}, {"up before", "up"}});
  const Network whole = Dynamic(step, {{0, 1}}).unroll(3).network;
  CHECK(whole.utilities().back().name == "income[2]");
  CHECK(expected_utilities(whole).at(0) == Approx(4.5 * (1 + 0.5 + 0.25)));
}
