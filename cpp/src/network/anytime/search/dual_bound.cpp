#include "network/anytime/search/dual_bound.hpp"

#include <utility>

namespace tallynet::anytime {

DualBound::DualBound(const FactorGraph& graph) : graph_(graph), edges_(graph.size()) {
  const std::vector<double> ranges = graph.ranges();
  penalty_ = 100 * (1 + (ranges.empty() ? 0 : ranges.back()));
  for (const Site& site : graph.sites) {
    for (const double prior : site.priors) beliefs_.push_back(std::max(prior, -penalty_));
  }
  for (const Term& term : graph.terms) {
    if (!term.counted.empty()) continue;
    const std::size_t first = messages_.size();
    const auto [lowest, highest] = std::ranges::minmax(term.axes);
    for (int axis = 0; const int v : term.axes) {
      edges_[v].push_back({&term, axis++, first, messages_.size(), v == lowest, v == highest});
      messages_.resize(messages_.size() + graph.sites[v].states());
    }
  }
}

std::span<const double> DualBound::beliefs(int variable) const {
  const Site& site = graph_.sites[variable];
  return std::span(beliefs_).subspan(site.first_state, site.states());
}

int DualBound::favourite(int variable) const {
  const std::span<const double> own = beliefs(variable);
  return static_cast<int>(std::ranges::max_element(own) - own.begin());
}

double DualBound::margin(int variable, int state) const {
  const std::span<const double> own = beliefs(variable);
  double rival = kNever;
  for (int s = 0; s < std::ssize(own); ++s) rival = s == state ? rival : std::max(rival, own[s]);
  return own[state] - rival;
}

/// Moves all that the table can give to one of its variables. Its greatest entry is then 0.
void DualBound::gather(const Edge& edge) {
  const std::vector<Weight>& weights = *edge.term->weights;
  const std::vector<int>& axes = edge.term->axes;
  // What the other variables have taken from each entry, built up one axis at a time.
  sums_.resize(std::max(sums_.size(), weights.size()));
  sums_[0] = 0;
  const double* message = &messages_[edge.first_message];
  std::size_t size = 1;
  std::size_t outer = 1;
  for (int axis = 0; axis < std::ssize(axes); ++axis) {
    const int states = graph_.sites[axes[axis]].states();
    if (axis == edge.axis) outer = size;
    for (std::size_t row = size; axis != edge.axis && row-- > 0;) {
      const double so_far = sums_[row];
      for (int s = 0; s < states; ++s) sums_[row * states + s] = so_far + message[s];
    }
    size *= axis == edge.axis ? 1 : states;
    message += states;
  }
  const int states = graph_.sites[axes[edge.axis]].states();
  const std::size_t inner = size / outer;
  const Strength strength{1, penalty_};
  for (int s = 0; s < states; ++s) {
    double greatest = kNever;
    for (std::size_t row = 0; row < outer; ++row) {
      const Weight* const entries = &weights[(row * states + s) * inner];
      for (std::size_t i = 0; i < inner; ++i)
        greatest = std::max(greatest, strength.of(entries[i]) - sums_[row * inner + i]);
    }
    messages_[edge.own_message + s] = greatest;
  }
}

/// Each variable gathers from the tables that the pass has already met, and hands its belief on to
/// those that it will meet again. So news crosses a whole chain in one pass.
void DualBound::pass() {
  earlier_value_ = std::exchange(value_, 0);
  for (int turn = 0; turn < graph_.size(); ++turn) {
    const int v = ascends_ ? turn : graph_.size() - 1 - turn;
    const Site& site = graph_.sites[v];
    const std::span<double> belief = std::span(beliefs_).subspan(site.first_state, site.states());
    for (int s = 0; s < site.states(); ++s) belief[s] = std::max(site.priors[s], -penalty_);
    const auto goes_on = [&](const Edge& edge) {
      return ascends_ ? !edge.is_highest : !edge.is_lowest;
    };
    int behind = 0;
    int ahead = 0;
    for (const Edge& edge : edges_[v]) {
      if (ascends_ ? !edge.is_lowest : !edge.is_highest) gather(edge);
      ++(goes_on(edge) ? ahead : behind);
      for (int s = 0; s < site.states(); ++s) belief[s] += messages_[edge.own_message + s];
    }
    const double share = 1.0 / std::max({behind, ahead, 1});
    for (const Edge& edge : edges_[v]) {
      for (int s = 0; goes_on(edge) && s < site.states(); ++s)
        messages_[edge.own_message + s] -= share * belief[s];
    }
    value_ += (1 - share * ahead) * std::ranges::max(belief);
  }
  ascends_ = !ascends_;
}

bool DualBound::tighten(const Deadline& deadline, Context& context) {
  constexpr double kLeastFall = 1e-7;
  if (stalled_) return false;
  do {
    context.poll();
    const double before = value_;
    pass();
    pass();
    stalled_ = before - value_ < kLeastFall;
  } while (!stalled_ && !deadline.passed());
  return true;
}

}  // namespace tallynet::anytime
