// The readers and writers, on whole and on damaged text.
#include <doctest/doctest.h>

#include <array>
#include <string>

#include "networks.hpp"
#include "oracle.hpp"
#include "tallynet/notes.hpp"

using namespace tallynet;
using namespace tallynet::testing;

TEST_SUITE_BEGIN("files");

namespace {

constexpr std::array kReadable{Format::Bif, Format::Net, Format::Uai, Format::Tnet};

std::string text_of(const Model& model, Format format) {
  std::string text;
  print_model(model, format, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace

TEST_CASE("a network survives each format") {
  for (int seed = 0; seed < 12; ++seed) {
    const auto [model, evidence] = mixed_network(seed);
    const Posterior expected = infer(model, evidence);
    for (const Format format : kReadable) {
      const Model read = parse_model(text_of(model, format), format);
      CHECK(gap(infer(read, evidence), expected) < 1e-11);
      CHECK(gap(infer(compress(Network(read), 1e-13).network, evidence), expected) < 1e-9);
    }
    CHECK(text_of(model, Format::XmlBif).find("</BIF>") != std::string::npos);
    CHECK(text_of(model, Format::Xdsl).find("</smile>") != std::string::npos);
  }
}

TEST_CASE("cut or changed text gives a model or a typed error") {
  Dice dice(0);
  const Model model = noisy_counts(3, 2, 2).model;
  for (const Format format : kReadable) {
    const std::string whole = text_of(model, format);
    int refused = 0;
    for (int trial = 0; trial < 150; ++trial) {
      // Exactly sized, so that a sanitizer sees any read past the end.
      const int length = static_cast<int>(whole.size());
      const int kept = trial % 2 == 0 ? length : 1 + dice.below(length);
      std::vector<char> text(whole.begin(), whole.begin() + kept);
      text[dice.below(kept)] = whole[dice.below(length)];
      try {
        parse_model({text.data(), text.size()}, format);
      } catch (const Error&) {
        ++refused;
      }
    }
    CHECK(refused > 50);
  }
}

TEST_CASE("options settle the order of entries and take rows as weights") {
  const std::string text = "BAYES 2 2 2 2 1 0 2 0 1 2 .5 .5 4 .75 .125 .25 .875";
  CHECK_THROWS_AS(parse_model(text, Format::Uai), FormatError);
  const auto table = [&](const ReadOptions& options) {
    return parse_model(text, Format::Uai, "", {}, options).table(1);
  };
  CHECK(table({EntryOrder::Pgmpy}) == std::vector{.75, .25, .125, .875});
  CHECK(table({EntryOrder::Standard}) == std::vector{.75, .125, .25, .875});
  CHECK(table({EntryOrder::Standard, true})[0] == doctest::Approx(6.0 / 7));
}

TEST_CASE("notes, decisions and utilities survive") {
  const Model first = parse_model(
      R"(bnet n { node act { kind = DECISION; states = (go, stay); title = "Go?"; };
                  node gain { kind = UTILITY; parents = (act); functable = (-1, 2); }; };)",
      Format::Dne);
  for (const Format format : {Format::Net, Format::Tnet}) {
    const Model again = parse_model(text_of(first, format), format);
    CHECK(is_decision(again.factors().at(0)));
    CHECK(again.notes("act").label == "Go?");
    CHECK(again.utilities().at(0).values == std::vector{-1.0, 2.0});
  }
  CHECK_THROWS_AS(text_of(first, Format::Bif), ModelError);
}

TEST_CASE("evidence and tensor files") {
  const Evidence evidence = parse_evidence("2 4 1 0 3");
  REQUIRE(evidence.size() == 2);
  CHECK(evidence[1].state == 3);
  CHECK_THROWS_AS(parse_evidence("2 4 1 0"), FormatError);
  CHECK(parse_query("2 4 0") == std::vector{4, 0});

  TnsReader reader("counts.tns");
  reader.read("# a comment\n1 2 3 4\r\n1 2 3 1\n2 1 1 7");
  const SparseTensor tensor = reader.finish();
  CHECK(tensor.shape() == std::vector<std::int32_t>{2, 2, 3});
  CHECK(gap(tensor.values(), std::vector<double>{5, 7}) == 0);
  CHECK_THROWS_AS(reader.read("1 2 x 4\n"), FormatError);

  CHECK_THROWS_AS(TnsReader("old.tns").read("1 1 5\r2 2 7\r"), FormatError);

  TnsReader with_header("toolbox.tns");
  with_header.read("sptensor\n2\n3 4\n1\n1 2 5\n");
  CHECK(with_header.finish().shape() == std::vector<std::int32_t>{3, 4});
}
