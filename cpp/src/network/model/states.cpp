#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "support/indices.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/model.hpp"

namespace tallynet {
namespace {

constexpr std::size_t kMostScanned = 8;

int only_state_among(const std::vector<std::string>& names,
                     const std::array<std::string_view, 3>& words) {
  int found = -1;
  for (std::size_t state = 0; state < names.size(); ++state) {
    for (const std::string_view word : words) {
      if (!spells(names[state], word)) continue;
      if (found >= 0) return -1;
      found = static_cast<int>(state);
    }
  }
  return found;
}

}  // namespace

struct States::Names {
  std::vector<std::string> declared;
  std::vector<int> by_name;  ///< The states sorted by name; empty if a scan is as quick.
};

States::States(std::vector<std::string> names) : count_(static_cast<int>(names.size())) {
  std::vector<int> by_name;
  if (names.size() > kMostScanned) {
    by_name = indices_below(names.size());
    std::sort(by_name.begin(), by_name.end(), [&](int a, int b) { return names[a] < names[b]; });
  }
  names_ = std::make_shared<const Names>(Names{std::move(names), std::move(by_name)});
}

std::string States::operator[](int state) const {
  return names_ ? names_->declared[state] : std::to_string(state);
}

int States::find(std::string_view name) const {
  if (!names_) {
    if (name.empty() || name[0] == '-' || (name[0] == '0' && name.size() > 1)) return -1;
    const int state = parse_int(name).value_or(-1);
    return state < count_ ? state : -1;
  }
  const std::vector<std::string>& declared = names_->declared;
  const std::vector<int>& by_name = names_->by_name;
  if (by_name.empty()) {
    const auto found = std::find(declared.begin(), declared.end(), name);
    return found == declared.end() ? -1 : static_cast<int>(found - declared.begin());
  }
  const auto found = std::partition_point(by_name.begin(), by_name.end(),
                                          [&](int state) { return declared[state] < name; });
  return found != by_name.end() && declared[*found] == name ? *found : -1;
}

int States::true_state() const {
  if (!names_) return count_ > 1 ? 1 : -1;
  return only_state_among(names_->declared, {"1", "true", "yes"});
}

int States::false_state() const {
  return names_ ? only_state_among(names_->declared, {"0", "false", "no"}) : 0;
}

States States::with_on(int state) const {
  if (state < -1 || state >= count_) throw ModelError("the state that is on does not exist");
  States result = *this;
  result.on_ = state == true_state() ? -1 : state;
  return result;
}

bool States::same_names(const States& other) const {
  return count_ == other.count_ && (names_ == other.names_ || names() == other.names());
}

int States::repeated() const {
  for (int state = 0; names_ && state < count_; ++state) {
    if (find(names_->declared[state]) != state) return state;
  }
  return -1;
}

std::vector<std::string> States::names() const {
  std::vector<std::string> all;
  all.reserve(count_);
  for (int state = 0; state < count_; ++state) all.push_back((*this)[state]);
  return all;
}

}  // namespace tallynet
