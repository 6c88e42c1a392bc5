// A model with its evidence, as the sampler and the search see it: free variables, and terms whose
// product is the weight of an assignment, up to a constant. Each term can follow a change of one
// variable in constant time, however many variables it has.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <span>
#include <vector>

namespace tallynet::anytime {

inline constexpr double kNever = -std::numeric_limits<double>::infinity();
/// exp of this log, and of its negative, is still an ordinary double.
inline constexpr double kWidestLog = 700;
/// The hazard of a cause that always fires: exp(-kCertain) rounds to 0.
inline constexpr double kCertain = 800;

/// One value of a term. A zero is stored as the term's least log with a violation, so that it can
/// be penalised before it is forbidden. In a count the violation is 1 beside an allowed total, and
/// grows from there: under "exactly 3", the totals 4 and 5 have violations of 1 and 2.
struct Weight {
  double log = 0;
  double violation = 0;

  auto operator<=>(const Weight&) const = default;
};

/// How strongly each part of the graph acts. The default is the model itself.
struct Strength {
  static constexpr double kForbidden = 1e200;  ///< Finite, so that 0 times it is 0.

  double terms = 1;
  double penalty = kForbidden;  ///< For each unit of violation.
  double priors = 1;

  [[nodiscard]] double of(Weight weight) const {
    return terms * weight.log - penalty * weight.violation;
  }
};

/// Where an assignment stands in a term, or what one variable's state adds to that.
struct Place {
  int row = 0;
  int total = 0;

  bool operator==(const Place&) const = default;
};

/// A table over some variables and over the total that others bring. Either list may be empty.
struct Term {
  std::vector<int> axes;  ///< The weights go by these variables in order, and then by the total.
  std::vector<int> counted;
  std::vector<std::vector<int>> amounts;               ///< For each counted variable, by state.
  int cap = 0;                                         ///< Greater totals weigh as this one does.
  std::shared_ptr<const std::vector<Weight>> weights;  ///< Equal terms share them.

  [[nodiscard]] Weight at(Place place) const {
    return (*weights)[place.row + std::min(place.total, cap)];
  }
  /// Its greatest log less its least.
  [[nodiscard]] double range() const { return -std::ranges::min(*weights).log; }
};

/// A noisy-OR with unequal links. A hazard is -ln P(the cause does not fire), so hazards add up.
struct OrTerm {
  std::vector<int> causes;
  std::vector<std::vector<double>> hazards;  ///< For each cause, by state.
  double leak = 0;
  Weight quiet;
  Weight fires;

  [[nodiscard]] double log_weight(double hazard, const Strength& strength) const {
    if (hazard <= 0) return strength.of(quiet);
    // The noise is summed first, and the sum is then raised to the same power as the priors.
    const double none = strength.of(quiet) / strength.priors - hazard;
    const double some = strength.of(fires) / strength.priors + std::log(-std::expm1(-hazard));
    constexpr double kNegligible = 40;
    const double gap = std::abs(none - some);
    return strength.priors *
           (std::max(none, some) + (gap > kNegligible ? 0 : std::log1p(std::exp(-gap))));
  }
};

/// A variable of the graph.
struct Site {
  /// A term that holds the variable. It repeats what the inner loop needs of that term.
  struct Link {
    int term;
    int cap;
    const Weight* weights;
    int first_step;  ///< In `steps`, which has a Place for each state.
  };
  struct OrLink {
    int term;
    const double* hazards;
    /// For a binary variable: the chances that the hazard by which its states differ fires the
    /// term, and that it does not.
    double fires;
    double fails;
  };

  int original = -1;           ///< The model's variable, or -1 for a gate's hidden noise.
  std::vector<double> priors;  ///< Logs, at most 0. A state that is ruled out has kNever.
  std::vector<Link> links = {};
  std::vector<Place> steps = {};
  std::vector<OrLink> or_links = {};
  int first_state = 0;  ///< In an array over all the variables' states.

  [[nodiscard]] int states() const { return static_cast<int>(priors.size()); }
  /// The greatest of its priors less the least that is not ruled out.
  [[nodiscard]] double range() const;
};

/// Its links point into its terms, so it can be moved and not copied.
class FactorGraph {
 public:
  /// Keeps the `kept` variables, in that order, and the terms over them. No term may lie partly
  /// among them.
  FactorGraph(std::span<const Site> all, std::span<const int> kept, std::vector<Term> all_terms,
              std::vector<OrTerm> all_ors);
  FactorGraph(FactorGraph&&) = default;
  FactorGraph& operator=(FactorGraph&&) = default;

  std::vector<Site> sites;
  std::vector<Term> terms;
  std::vector<OrTerm> ors;
  int states = 0;  ///< Of all variables together.

  [[nodiscard]] int size() const { return static_cast<int>(sites.size()); }
  /// How many times a term holds a variable, which is what a sweep costs.
  [[nodiscard]] double links() const;
  [[nodiscard]] bool has_hidden_noise() const;
  /// The terms that allow only one total.
  [[nodiscard]] std::vector<const Term*> exact_counts() const;
  /// The `original` of each variable.
  [[nodiscard]] std::vector<int> originals() const;
  /// The range of each prior and each term that is not flat. Sorted.
  [[nodiscard]] std::vector<double> ranges() const;
  /// The variables of each connected part. The first is the lowest, so it is never hidden noise.
  [[nodiscard]] std::vector<std::vector<int>> parts() const;
  /// Those variables with their terms. The last few may be mere `neighbours`, which complete the
  /// terms of the others and bring none of their own.
  [[nodiscard]] FactorGraph subgraph(std::span<const int> part, std::size_t neighbours = 0) const;
};

}  // namespace tallynet::anytime
