// Every kind of query: first on a new model, then repeated with the evidence in other states.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "features.hpp"
#include "tallynet/parameters.hpp"
#include "workloads.hpp"

namespace tallynet::bench {
namespace {

class Queries {
 public:
  explicit Queries(const Report& report)
      : report_(report), nodes_(random_nodes(report.size(40, 1000), 6, Random(report.seed))) {
    Random random(report.seed, 1);
    for (Evidence& evidence : cases) {
      for (int v = 9; v < std::ssize(nodes_); v += 10)
        evidence.push_back({v, static_cast<int>(random.below(2))});
    }
    baselines_.fill(
        {"copying the nodes", report.time([&] { return std::vector(nodes_); }).seconds});
    const std::array seconds = time("infer", infer_all, [&](const Posterior& found) {
      return near(found[0][1], std::exp(log_probability({0}, {1}) - found.log_evidence));
    });
    baselines_ = {{{"a first infer", seconds[0]}, {"a repeated infer", seconds[1]}}};
  }

  static Posterior infer_all(const Model& model, const Evidence& evidence) {
    return infer(model, evidence, {one_thread});
  }

  /// Of some states together with the first case, by a query that wants no posterior.
  [[nodiscard]] double log_probability(const std::vector<int>& variables,
                                       const std::vector<int>& states) const {
    Evidence evidence = variables.size() == nodes_.size() ? Evidence() : cases[0];
    for (std::size_t i = 0; i < variables.size(); ++i)
      evidence.push_back({variables[i], states[i]});
    return infer(Network(nodes_), evidence, {one_thread, std::vector<int>()}).log_evidence;
  }

  /// Prints both rows and returns their times. `is_right` judges an answer to the first case.
  template <class Query, class Check>
  std::array<double, 2> time(const std::string& what, const Query& query, const Check& is_right) {
    const Size size{nodes_.size(), "nodes"};
    const auto first =
        report_.time([&] { return query(net, cases[0]); }, [&] { net = Network(nodes_); });
    report_.row("first " + what, first.seconds, baselines_[0], size, is_right(first.answer));
    const auto each_case = [&] {
      for (std::size_t i = 1; i < cases.size(); ++i) query(net, cases[i]);
      return query(net, cases[0]);
    };
    for (int i = 0; i < 3; ++i) each_case();  // A reused plan is searched again at its eighth use.
    const auto round = report_.time(each_case);
    const double each = round.seconds / static_cast<double>(cases.size());
    report_.row("repeated " + what, each, baselines_[1], size, is_right(round.answer));
    return {first.seconds, each};
  }

  Network net;
  std::array<Evidence, 4> cases;

 private:
  const Report& report_;
  std::vector<Node> nodes_;
  std::array<Baseline, 2> baselines_{};
};

}  // namespace

void time_queries(const Report& report) {
  Queries queries(report);
  const Posterior expected = Queries::infer_all(queries.net, queries.cases[0]);
  const std::vector few{0, 3, 6};
  const JointPosterior together = joint(queries.net, few, queries.cases[0], {one_thread});

  queries.time(
      "infer, soft evidence",
      [](const Model& model, Evidence evidence) {
        for (Finding& finding : evidence) {
          finding.likelihood.resize(model.variables()[finding.variable].states.size());
          finding.likelihood[finding.state] = 1;
        }
        return infer(model, evidence, {one_thread});
      },
      [&](const Posterior& found) { return near(found.probabilities, expected.probabilities); });
  queries.time(
      "joint",
      [&](const auto& model, const auto& given) { return joint(model, few, given, {one_thread}); },
      [&](const JointPosterior& found) {
        return near(std::log(found.probabilities[0]) + found.log_evidence,
                    queries.log_probability(few, {0, 0, 0}));
      });
  queries.time(
      "mpe", [](const auto& model, const auto& given) { return mpe(model, given, {one_thread}); },
      [&](const Explanation& found) {
        std::vector<int> each_alone;
        each_alone.reserve(found.variables.size());
        for (const int v : found.variables)
          each_alone.push_back(
              static_cast<int>(std::ranges::max_element(expected[v]) - expected[v].begin()));
        return near(found.log_probability,
                    queries.log_probability(found.variables, found.states)) &&
               found.log_probability > queries.log_probability(found.variables, each_alone) - 1e-9;
      });
  queries.time(
      "marginal_map",
      [&](const auto& model, const auto& given) {
        return marginal_map(model, few, given, {one_thread});
      },
      [&](const Explanation& found) {
        return near(found.log_probability,
                    std::log(std::ranges::max(together.probabilities)) + together.log_evidence);
      });
  static constexpr int kDraws = 400;
  queries.time(
      "sample of 400",
      [&](const auto& model, const auto& given) {
        return sample(model, kDraws, report.seed, given, {one_thread});
      },
      [&](const std::vector<std::int32_t>& draws) {
        const auto zeros =
            static_cast<double>(std::count(draws.begin(), draws.begin() + kDraws, 0));
        return near(zeros / kDraws, expected[0][0], 2.5 / std::sqrt(kDraws));
      });
  queries.time(
      "gradient",
      [](const auto& model, const auto& given) { return gradient(model, given, {}, {one_thread}); },
      [&](const Gradient& found) {
        // An entry times its derivative is its posterior, unless the evidence is not about it.
        const int observed = queries.cases[0][0].variable;
        const std::vector<double> slopes =
            parameter_gradients(queries.net, found, observed)[0].values;
        const std::vector<double> table = queries.net.table(observed);
        return near(found.value, expected.log_evidence) &&
               near(std::inner_product(table.begin(), table.end(), slopes.begin(), 0.0), 1);
      });
  queries.time(
      "plan", [](const auto& model, const auto& given) { return plan(model, given, {one_thread}); },
      [&](const PlanSummary& found) {
        double entries = 0;
        for (const std::vector<int>& clique : found.cliques) {
          double product = 1;
          for (const int v : clique) product *= queries.net.variables()[v].states.size();
          entries += product;
        }
        return entries > 0 && near(entries, found.total_clique_size);
      });
  queries.time(
      "split_variables",
      [](const auto& model, const auto& given) {
        return split_variables(model, given, 4, {one_thread});
      },
      [&](const std::vector<int>& found) {
        const auto is_open = [&](int v) { return std::ranges::max(expected[v]) < 1; };
        return !found.empty() && std::ranges::all_of(found, is_open);
      });
}

}  // namespace tallynet::bench
