#include "network/anytime/graph/factor_graph.hpp"

#include <set>
#include <unordered_map>
#include <utility>

namespace tallynet::anytime {

double Site::range() const {
  double least = 0;
  for (const double prior : priors) least = prior == kNever ? least : std::min(least, prior);
  return -least;
}

FactorGraph::FactorGraph(std::span<const Site> all, std::span<const int> kept,
                         std::vector<Term> all_terms, std::vector<OrTerm> all_ors) {
  std::unordered_map<int, int> place;
  for (const int variable : kept) {
    place[variable] = size();
    Site& site = sites.emplace_back(Site{all[variable].original, all[variable].priors});
    site.first_state = std::exchange(states, states + site.states());
    const double greatest = *std::ranges::max_element(site.priors);
    for (double& prior : site.priors) prior -= greatest;
  }
  const auto renumber = [&](std::vector<int>& variables) {
    if (!variables.empty() && !place.contains(variables.front())) return false;
    for (int& variable : variables) variable = place.at(variable);
    return true;
  };
  for (Term& given : all_terms) {
    if (!renumber(given.axes) || !renumber(given.counted)) continue;
    const auto index = static_cast<int>(terms.size());
    const Term& term = terms.emplace_back(std::move(given));
    const auto link = [&](int variable, const auto& step_of) {
      Site& site = sites[variable];
      site.links.push_back(
          {index, term.cap, term.weights->data(), static_cast<int>(site.steps.size())});
      for (int state = 0; state < site.states(); ++state) site.steps.push_back(step_of(state));
    };
    auto stride = static_cast<int>(term.weights->size());
    for (const int variable : term.axes) {
      stride /= sites[variable].states();
      link(variable, [&](int state) { return Place{state * stride, 0}; });
    }
    for (std::size_t i = 0; i < term.counted.size(); ++i)
      link(term.counted[i], [&](int state) { return Place{0, term.amounts[i][state]}; });
  }
  for (OrTerm& given : all_ors) {
    if (renumber(given.causes)) ors.push_back(std::move(given));
  }
  for (int index = 0; index < std::ssize(ors); ++index) {
    for (std::size_t i = 0; i < ors[index].causes.size(); ++i) {
      const std::vector<double>& hazards = ors[index].hazards[i];
      const double difference = std::abs(hazards.back() - hazards.front());
      sites[ors[index].causes[i]].or_links.push_back(
          {index, hazards.data(), -std::expm1(-difference), std::exp(-difference)});
    }
  }
}

double FactorGraph::links() const {
  std::size_t count = 0;
  for (const Site& site : sites) count += site.links.size() + site.or_links.size();
  return static_cast<double>(count);
}

bool FactorGraph::has_hidden_noise() const {
  return std::ranges::any_of(sites, [](const Site& site) { return site.original < 0; });
}

std::vector<const Term*> FactorGraph::exact_counts() const {
  std::vector<const Term*> found;
  for (const Term& term : terms) {
    if (term.axes.empty() && term.weights->back().violation > 0 &&
        std::ranges::count(*term.weights, 0.0, &Weight::violation) == 1)
      found.push_back(&term);
  }
  return found;
}

std::vector<int> FactorGraph::originals() const {
  std::vector<int> found(sites.size());
  std::ranges::transform(sites, found.begin(), &Site::original);
  return found;
}

std::vector<double> FactorGraph::ranges() const {
  std::vector<double> found;
  found.reserve(sites.size() + terms.size() + ors.size());
  for (const Site& site : sites) found.push_back(site.range());
  for (const Term& term : terms) found.push_back(term.range());
  for (const OrTerm& term : ors) found.push_back(1 + std::abs(term.quiet.log - term.fires.log));
  std::erase(found, 0.0);
  std::ranges::sort(found);
  return found;
}

std::vector<std::vector<int>> FactorGraph::parts() const {
  std::vector<char> seen(sites.size());
  std::vector<char> seen_term(terms.size());
  std::vector<char> seen_or(ors.size());
  std::vector<std::vector<int>> found;
  for (int first = 0; first < size(); ++first) {
    if (std::exchange(seen[first], 1) != 0) continue;
    std::vector<int> part{first};
    const auto take = [&](const std::vector<int>& variables) {
      for (const int variable : variables) {
        if (std::exchange(seen[variable], 1) == 0) part.push_back(variable);
      }
    };
    for (std::size_t next = 0; next < part.size();) {
      const Site& site = sites[part[next++]];
      for (const Site::Link& link : site.links) {
        if (std::exchange(seen_term[link.term], 1) != 0) continue;
        take(terms[link.term].axes);
        take(terms[link.term].counted);
      }
      for (const Site::OrLink& link : site.or_links) {
        if (std::exchange(seen_or[link.term], 1) == 0) take(ors[link.term].causes);
      }
    }
    found.push_back(std::move(part));
  }
  return found;
}

FactorGraph FactorGraph::subgraph(std::span<const int> part, std::size_t neighbours) const {
  std::set<int> own_terms;
  std::set<int> own_ors;
  for (const int variable : part.first(part.size() - neighbours)) {
    for (const Site::Link& link : sites[variable].links) own_terms.insert(link.term);
    for (const Site::OrLink& link : sites[variable].or_links) own_ors.insert(link.term);
  }
  const auto pick = []<class Item>(const std::vector<Item>& items, const std::set<int>& indices) {
    std::vector<Item> picked;
    picked.reserve(indices.size());
    for (const int index : indices) picked.push_back(items[index]);
    return picked;
  };
  return {sites, part, pick(terms, own_terms), pick(ors, own_ors)};
}

}  // namespace tallynet::anytime
