// Reading nodes back and changing them.
#include <doctest/doctest.h>

#include <string>
#include <variant>
#include <vector>

#include "tallynet/errors.hpp"
#include "tallynet/evidence.hpp"
#include "tallynet/network.hpp"
#include "tallynet/notes.hpp"
#include "tallynet/parameters.hpp"

using namespace tallynet;
using doctest::Approx;

TEST_SUITE_BEGIN("queries");

namespace {

Network plant() {
  Network net;
  net.add("depth", Table{{.5, .3, .2}}, {"(0, 5]", "(5, 10]", "(10, inf)"});
  net.add("fault", Bernoulli{.01}, {"present", "absent"}, "present");
  net.add("siren", NoisyOr{{{"fault", .9}}});
  net.add("repair", Decision{{"siren"}});
  net.add("gain", Utility{{-9, -1, 0, -1}, {"fault", "repair"}});
  return net;
}

double chance_of_siren(const Network& net) { return infer(net)[net.index("siren")][1]; }

}  // namespace

TEST_CASE("a node is read back, changed and put in its place") {
  Network net = plant();
  const Network before = net;
  Declaration siren = net.node("siren");
  std::get<NoisyOr>(siren.kind).links[0].probability = .5;
  net.replace("siren", siren);
  net.replace("fault", Bernoulli{.1});
  CHECK(chance_of_siren(net) == Approx(.05));
  CHECK(chance_of_siren(before) == Approx(.009));
  CHECK(net.node("fault").on == "present");
  CHECK_THROWS_AS(net.add("wear", Bernoulli{.1}, {"much", "little"}), ModelError);
}

TEST_CASE("arcs, names and notes change, and a snapshot of the variables does not") {
  Network net = plant();
  const Model names = net.without_factors();
  net.set_notes("fault", {.label = "Pump fault"});
  net.add_arc("fault", "depth");
  CHECK(topological_order(net) == std::vector{1, 0, 2, 3});
  CHECK_THROWS_AS(net.add_arc("depth", "fault"), ModelError);
  CHECK_THROWS_AS(net.remove("repair"), ModelError);
  net.remove_arc("fault", "depth");
  net.remove("depth");
  net.rename({{"fault", "crack"}});
  net.rename_states("crack", {{"present", "open"}});
  CHECK(net.children("crack") == std::vector<std::string>{"siren", "gain"});
  CHECK(net.notes("crack").label == "Pump fault");
  CHECK(chance_of_siren(net) == Approx(.009));
  CHECK(names.state(names.index("fault"), "present") == 0);
}

TEST_CASE("evidence may be a number or an interval") {
  const Network net = plant();
  const Variable& depth = net.variables()[0];
  CHECK(states_in(depth, {5, 5}) == std::vector{0});
  const Finding shallow = in_states(net, 0, states_in(depth, {0, 10}));
  CHECK(infer(net, {shallow})[0][0] == Approx(.625));
  CHECK_THROWS_AS(states_in(depth, {2, 10}), EvidenceError);
}

TEST_CASE("a whole number in evidence is the name of a state") {
  Network net;
  net.add("floor", Table{{.5, .3, .2}}, {"2", "1", "0"});
  CHECK(observe(net, {{"floor", 0}}).at(0).state == 2);
  CHECK_THROWS_AS(observe(net, {{"floor", 3}}), EvidenceError);
}

TEST_CASE("utilities and notes follow their names") {
  Network net = plant();
  net.add("cost", Utility{{0, -1}, {"repair"}});
  net.set_notes("cost", {.label = "Cost"});
  net.set_notes("siren", {.label = "Siren"});
  CHECK_THROWS_AS(net.rename({{"cost", "gain"}}), ModelError);
  CHECK_THROWS_AS(net.rename({{"siren", "gain"}}), ModelError);
  net.rename({{"cost", "siren"}, {"siren", "cost"}});
  CHECK(net.notes("siren").label == "Cost");
  CHECK(net.notes("cost").label == "Siren");
  const Network before = net;
  net.remove("gain");
  CHECK(net.find_utility("gain") == -1);
  CHECK(net.find_utility("siren") == 0);
  CHECK(before.find_utility("siren") == 1);
}

TEST_CASE("a bad index or size is one of the library's own errors") {
  Network net = plant();
  CHECK_THROWS_AS((void)net.state(9, "1"), EvidenceError);
  CHECK_THROWS_AS((void)net.table(-1), ModelError);
  CHECK_THROWS_AS(net.set_gate(9, nullptr), ModelError);
  CHECK_THROWS_AS(in_states(net, 0, {0, 3}), EvidenceError);
  CHECK_THROWS_AS(decision_gate({-1}, 2), ModelError);
  CHECK_THROWS_AS(net.add("x", Declaration{NoisyMax{}, States(-1)}), ModelError);
  CHECK_THROWS_AS(net.add("x", Declaration{Decision{}, States(2'000'000'000)}), TooLarge);
  const Gradient blank{0, std::vector<FactorGradient>(4)};
  CHECK_THROWS_AS(parameter_gradients(net, blank, net.index("siren")), ModelError);
}

TEST_CASE("an arc that would give a wide Count a huge output is refused") {
  Network net;
  std::vector<std::string> parts(12'000);
  for (std::size_t i = 0; i < parts.size(); ++i) net.add(parts[i] = std::to_string(i), Bernoulli{});
  net.add("spare", Bernoulli{});
  net.add("failed", Count{parts});
  CHECK_THROWS_AS(net.add_arc("spare", "failed"), TooLarge);
}
