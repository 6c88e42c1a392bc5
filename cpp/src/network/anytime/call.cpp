#include "network/anytime/call.hpp"

#include <string>
#include <utility>

#include "network/anytime/blocks/block_solver.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::anytime {
namespace {

double checked_limit(const Options& options) {
  if (options.method != Method::Tally)
    throw ModelError("the anytime method cannot be combined with another");
  if (!(options.time_limit >= 0 && std::isfinite(options.time_limit))) {
    throw ModelError("the anytime method needs a finite time limit above 0, not " +
                     number_text(options.time_limit));
  }
  return options.time_limit == 0 ? kDefaultSeconds : options.time_limit;
}

QueryOptions without_limit(const Options& options, const Deadline& deadline) {
  QueryOptions untimed{{options.threads}, options.targets, options.memory};
  if (!options.progress) return untimed;
  untimed.progress = [&](const Progress& /*inner*/) {
    options.progress(
        {"seconds", std::min(deadline.spent(), deadline.seconds()), deadline.seconds()});
  };
  return untimed;
}

}  // namespace

Call::Call(const Model& queried, const Evidence& given, const Options& settings)
    : model(queried),
      evidence(given),
      options(settings),
      deadline(checked_limit(settings)),
      untimed_(without_limit(settings, deadline)),
      query(engine::best_form(queried), untimed_) {}

bool Call::attempt(double seconds, const std::function<void(const QueryOptions&)>& exact) const {
  const Deadline allowed(seconds);
  QueryOptions timed = untimed_;
  timed.time_limit = allowed.seconds();
  // The engine's prediction can be off threefold, so the pace of its work is watched as well. That
  // pace is uneven, so it is believed in full only after a good share of the time.
  constexpr double kTellingShare = 0.3;
  Progress first;
  double since = 0;
  timed.progress = [&](const Progress& now) {
    if (untimed_.progress) untimed_.progress(now);
    if (now.stage != first.stage || now.total != first.total || now.done < first.done) {
      first = now;
      since = allowed.spent();
    }
    const double watched = allowed.spent() - since;
    if (now.done == first.done) return;
    const double needed = watched * (now.total - now.done) / (now.done - first.done);
    if (needed * std::min(1.0, watched / (kTellingShare * allowed.seconds())) > allowed.left())
      throw TooLarge("too slow");
  };
  try {
    exact(timed);
    return true;
  } catch (const TooLarge&) {
    return false;
  }
}

bool Call::attempt_whole(const std::function<void(const QueryOptions&)>& exact) const {
  return options.exact_if_possible && attempt(0.85 * deadline.left(), exact);
}

Lowered Call::hard_parts(std::span<const int> targets, std::span<const char> summable,
                         bool maximise) {
  constexpr double kTrivialBits = 14;
  constexpr double kRunsOfAQuery = 4;  // With planning, and the pass back for the marginals.
  const double start = deadline.spent();
  std::vector<char> hard(summable.size(), 1);
  if (options.exact_if_possible) {
    // Followers join parts too, so here they stay in the graph.
    Lowered whole = lower(query, evidence, targets, hard, std::vector<char>(hard.size()));
    std::vector<std::vector<int>> parts = whole.graph.parts();
    std::ranges::sort(parts, {}, &std::vector<int>::size);
    bool any_hard = false;
    for (const std::vector<int>& part : parts) {
      // The whole was too costly. If every smaller part is easy, the largest must be the cause.
      if (!any_hard && &part == &parts.back()) break;
      double bits = 0;
      for (const int v : part) bits += std::log2(whole.graph.sites[v].states());
      if (bits > kTrivialBits) {
        const double limit = (deadline.left() / 2 - kept_back_) / kRunsOfAQuery;
        const FactorGraph graph = whole.graph.subgraph(part);
        const double seconds = BlockSolver(graph, {}, options.memory, query.context)
                                   .seconds(std::max(limit, 1e-6), maximise);
        any_hard = any_hard || seconds > limit;
        if (seconds > limit) continue;
        kept_back_ += kRunsOfAQuery * seconds;
      }
      for (const int v : part) {
        if (whole.graph.sites[v].original >= 0) hard[whole.graph.sites[v].original] = 0;
      }
    }
    if (parts.size() == 1 && std::ranges::count(summable, 1) == 0) return whole;
  }
  Lowered lowered = lower(query, evidence, targets, hard, summable);
  // The last exact query reads the whole model again.
  kept_back_ += (deadline.spent() - start) / 2;
  return lowered;
}

Call::Pinned Call::pin(std::span<const int> variables, std::span<const int> states) const {
  Pinned pinned;
  std::vector<int> state_of(model.variables().size(), -1);
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (variables[i] >= 0)
      pinned.evidence.push_back({variables[i], state_of[variables[i]] = states[i]});
  }
  for (const Finding& finding : evidence) {
    const int state = state_of[finding.variable];
    if (state < 0) pinned.evidence.push_back(finding);
    if (state >= 0 && !finding.likelihood.empty())
      pinned.log_likelihood += std::log(finding.likelihood[state]);
    if (state >= 0 && finding.likelihood.empty() && state != finding.state)
      pinned.log_likelihood = kNever;
  }
  return pinned;
}

QueryOptions Call::with_targets(std::vector<int> targets) const {
  QueryOptions narrowed = untimed_;
  narrowed.targets = std::move(targets);
  return narrowed;
}

void Call::give_up() const {
  throw TooLarge("no possible assignment was found within the time limit of " +
                     number_text(deadline.seconds()) +
                     " seconds; there may be none, or more time may find one",
                 deadline.spent(), deadline.seconds());
}

}  // namespace tallynet::anytime
