// Filtering, smoothing and fitting: each passes messages along the steps.
#include <algorithm>
#include <cmath>
#include <string>

#include "network/modelling/time_step.hpp"
#include "network/query/query.hpp"
#include "tallynet/dynamic.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/parameters.hpp"

namespace tallynet {
namespace {

using engine::Message;
using engine::TimeStep;

/// The steps of one sequence, run in either direction.
class Sequence {
 public:
  Sequence(const Dynamic& chain, const Cases& steps, const QueryOptions& options, TimeStep& step)
      : call(chain.step(), options),
        steps_(steps),
        step_(step),
        each_step_{{options.threads}, {}, options.memory} {
    call.check_variables(steps.variables);
    if (!steps.row_starts.empty() || steps.states.size() != steps.rows * steps.variables.size())
      throw EvidenceError("a sequence needs a whole table, with a cell for each step and column");
    each_step_.progress = [this](const Progress& /*within*/) { call.context.poll(); };
  }

  engine::Query call;  ///< For its checks, its budget, and the time limit of the whole sequence.
  std::vector<double> log_evidence;
  Stats stats;

  /// Calls visit(row, answer) for each row in order.
  template <class Visit>
  void filter(const Visit& visit) {
    Message past = step_.start;
    for (std::size_t row = 0; row < steps_.rows; ++row) {
      run(row, past, step_.no_future, "filtering");
      log_evidence.push_back(answer_.total.log());
      visit(row, answer_);
      past.swap(answer_.forwards);
    }
  }

  /// Calls visit(row, answer) for each row from the last.
  template <class Visit>
  void smooth(const Visit& visit) {
    const std::size_t size = step_.start.size();
    const double bytes =
        sizeof(Wide) * static_cast<double>(size) * static_cast<double>(steps_.rows + 1);
    if (!call.budget.allows(bytes)) call.budget.refuse("smoothing so many steps", bytes, {});
    Message pasts = step_.start;
    pasts.reserve(size * (steps_.rows + 1));
    filter([&](std::size_t /*row*/, const TimeStep::Answer& answer) {
      pasts.insert(pasts.end(), answer.forwards.begin(), answer.forwards.end());
    });
    Message future = step_.no_future;
    Message past(size);
    for (std::size_t row = steps_.rows; row-- > 0;) {
      std::copy_n(&pasts[row * size], size, past.begin());
      run(row, past, future, "smoothing");
      visit(row, answer_);
      future.swap(answer_.backwards);
    }
  }

 private:
  void run(std::size_t row, const Message& past, const Message& future, const char* stage) {
    call.context.report(stage, static_cast<double>(row), static_cast<double>(steps_.rows));
    evidence_.clear();
    for (std::size_t c = 0; c < steps_.variables.size(); ++c) {
      const int state = steps_.states[c * steps_.rows + row];
      if (state != -1) evidence_.push_back({steps_.variables[c], state});
    }
    try {
      step_.run(past, future, evidence_, each_step_, answer_);
    } catch (const ImpossibleEvidence&) {
      throw ImpossibleEvidence("step " + std::to_string(row) +
                               " is impossible after the steps before it");
    }
    engine::add_stats(stats, answer_.stats);
  }

  const Cases& steps_;
  TimeStep& step_;
  QueryOptions each_step_;
  Evidence evidence_;
  TimeStep::Answer answer_;
};

/// The targets of the options, or all variables but the roots that stand for the last step.
std::vector<int> targets_of(const Dynamic& chain, const engine::Query& call) {
  std::vector<int> targets = call.targets();
  call.check_variables(targets);
  for (const auto& [root, variable] : chain.previous()) {
    if (!call.options.targets && root != variable) std::erase(targets, root);
  }
  return targets;
}

BatchPosterior posteriors(const Dynamic& chain, const Cases& steps, const QueryOptions& options,
                          bool smooths) {
  TimeStep step(chain);
  Sequence sequence(chain, steps, options, step);
  BatchPosterior result{targets_of(chain, sequence.call)};
  for (const int target : result.variables)
    result.probabilities.emplace_back(steps.rows * sequence.call.structure.states(target));
  const auto keep = [&](std::size_t row, const TimeStep::Answer& answer) {
    for (std::size_t i = 0; i < result.variables.size(); ++i) {
      const int states = sequence.call.structure.states(result.variables[i]);
      std::copy_n(&answer.shares[step.marginal_at(result.variables[i])], states,
                  &result.probabilities[i][row * states]);
    }
  };
  smooths ? sequence.smooth(keep) : sequence.filter(keep);
  result.log_evidence = std::move(sequence.log_evidence);
  result.stats = sequence.stats;
  return result;
}

Expectation expect_over(const Dynamic& chain, std::span<const Cases> sequences,
                        const QueryOptions& options) {
  // A root that stands for the last step uses its own table only at the first.
  std::vector<char> only_at_start;
  for (const ParameterBlock& block : parameter_blocks(chain.step())) {
    const bool stands_in =
        std::ranges::count(chain.previous(), block.factor, &std::pair<int, int>::first) > 0;
    only_at_start.resize(block.offset + block.size, static_cast<char>(stands_in));
  }
  Expectation expected{std::vector<double>(only_at_start.size())};
  TimeStep step(chain);
  for (const Cases& steps : sequences) {
    Sequence sequence(chain, steps, options, step);
    sequence.smooth([&](std::size_t row, const TimeStep::Answer& answer) {
      for (std::size_t i = 0; i < only_at_start.size(); ++i) {
        if (row == 0 || only_at_start[i] == 0) expected.counts[i] += answer.shares[i];
      }
    });
    for (const double term : sequence.log_evidence) expected.log_likelihood += term;
  }
  return expected;
}

}  // namespace

BatchPosterior Dynamic::filter(const Cases& steps, const QueryOptions& options) const {
  return posteriors(*this, steps, options, false);
}

BatchPosterior Dynamic::smooth(const Cases& steps, const QueryOptions& options) const {
  return posteriors(*this, steps, options, true);
}

Fit Dynamic::fit(std::span<const Cases> sequences, const Maximiser& maximiser,
                 const FitOptions& options) const {
  TrainingData data;
  std::vector<char> seen(step_.variables().size());
  for (const Cases& steps : sequences) {
    engine::Query(step_, options).check_variables(steps.variables);
    data.rows += static_cast<double>(steps.rows);
    for (const int variable : steps.variables) seen[variable] = 1;
  }
  for (const auto& [root, variable] : previous_) seen[root] = 1;
  for (int v = 0; v < std::ssize(seen); ++v) {
    if (seen[v] == 0) data.hidden.push_back(v);
  }
  data.expect = [&](const Network& current) {
    return expect_over({current, previous_}, sequences, options);
  };
  return tallynet::fit(maximiser, data, options);
}

struct Tracker::State {
  Dynamic chain;
  TimeStep step{chain};
  Message past = step.start;
};

Tracker::Tracker(const Dynamic& chain) : state_(new State{chain}) {}
Tracker::Tracker(const Tracker& other) : state_(new State(*other.state_)) {}
Tracker::~Tracker() = default;

Posterior Tracker::update(const Evidence& evidence, const QueryOptions& options) {
  const engine::Query call(state_->chain.step(), options);
  for (const Finding& finding : evidence) call.check_finding(finding);
  Posterior posterior{targets_of(state_->chain, call), {0}};
  TimeStep::Answer answer;
  state_->step.run(state_->past, state_->step.no_future, evidence, options, answer);
  for (const int target : posterior.variables) {
    const double* marginal = &answer.shares[state_->step.marginal_at(target)];
    posterior.probabilities.insert(posterior.probabilities.end(), marginal,
                                   marginal + call.structure.states(target));
    posterior.offsets.push_back(posterior.probabilities.size());
  }
  posterior.log_evidence = answer.total.log();
  posterior.stats = answer.stats;
  state_->past = std::move(answer.forwards);
  return posterior;
}

}  // namespace tallynet
