// From a format or a path to its parser or printer.
#include "tallynet/formats.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "formats/file_io.hpp"
#include "formats/note_text.hpp"
#include "formats/parsers.hpp"
#include "formats/printer.hpp"
#include "formats/scanner.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

constexpr std::array<std::pair<std::string_view, Format>, 13> kSuffixes{{
    {".bif", Format::Bif},
    {".net", Format::Net},
    {".hugin", Format::Net},
    {".oobn", Format::Net},
    {".uai", Format::Uai},
    {".tnet", Format::Tnet},
    {".xml", Format::XmlBif},
    {".xmlbif", Format::XmlBif},
    {".bifxml", Format::XmlBif},
    {".xdsl", Format::Xdsl},
    {".dne", Format::Dne},
    {".dnet", Format::Dne},
    {".dsc", Format::Dsc},
}};

void require_utf8(const Model& model) {
  const auto check = [&](const std::string& name, const States& states) {
    bool sound = formats::is_utf8(name);
    for (int state = 0; !states.numbered() && state < states.size(); ++state) {
      sound = sound && formats::is_utf8(states[state]);
    }
    for (const auto& [key, value] : formats::note_entries(model.notes(name))) {
      sound = sound && formats::is_utf8(key) && formats::is_utf8(value);
    }
    if (sound) return;
    throw ModelError("the name, a state or a note of " + in_quotes(name) + " is not UTF-8");
  };
  check("", States());
  for (const Variable& variable : model.variables()) check(variable.name, variable.states);
  for (const UtilityTable& utility : model.utilities()) check(utility.name, States());
}

}  // namespace

Format format_of(const std::filesystem::path& path) {
  std::string suffix = formats::utf8_of(path.extension());
  std::ranges::transform(suffix, suffix.begin(), lower_case);
  std::string known;
  for (const auto& [spelling, format] : kSuffixes) {
    if (suffix == spelling) return format;
    known.append(known.empty() ? "" : ", ").append(spelling);
  }
  throw FormatError("the name does not tell the format; it should end in " + known,
                    formats::utf8_of(path), 0);
}

Model parse_model(std::string_view text, Format format, std::string_view file,
                  const Control& control, const ReadOptions& options) {
  const formats::Source source{text, file, control, options};
  try {
    switch (format) {
      case Format::Bif:
        return formats::parse_bif(source);
      case Format::Net:
        return formats::parse_net(source);
      case Format::Uai:
        return formats::parse_uai(source);
      case Format::Tnet:
        return formats::parse_tnet(source);
      case Format::Dne:
        return formats::parse_dne(source);
      case Format::Dsc:
        return formats::parse_dsc(source);
      default:
        throw ModelError("XML is read only from Python; `tallynet convert` turns it into .tnet");
    }
  } catch (const ModelError& error) {
    throw FormatError(error.what(), std::string(file), 0);
  }
}

Model read_model(const std::filesystem::path& path, const Control& control,
                 const ReadOptions& options) {
  const Format format = format_of(path);
  return parse_model(formats::read_file(path), format, formats::utf8_of(path), control, options);
}

Evidence read_evidence(const std::filesystem::path& path) {
  return parse_evidence(formats::read_file(path), formats::utf8_of(path));
}

std::vector<int> read_query(const std::filesystem::path& path) {
  return parse_query(formats::read_file(path), formats::utf8_of(path));
}

void print_model(const Model& model, Format format, const TextSink& sink, const Control& control,
                 const WriteOptions& options) {
  require_utf8(model);
  formats::Printer out(sink, control);
  switch (format) {
    case Format::Bif:
      formats::print_bif(model, out);
      break;
    case Format::Net:
      formats::print_net(model, out);
      break;
    case Format::Uai:
      formats::print_uai(model, out);
      break;
    case Format::Tnet:
      formats::print_tnet(model, out, options);
      break;
    case Format::XmlBif:
      formats::print_xmlbif(model, out);
      break;
    case Format::Xdsl:
      formats::print_xdsl(model, out, options);
      break;
    case Format::Dne:
    case Format::Dsc:
      throw ModelError("Netica and DSC files are only read; their programs open Hugin's .net");
  }
  out.flush();
}

void write_model(const Model& model, const std::filesystem::path& path, const Control& control,
                 const WriteOptions& options) {
  const Format format = format_of(path);
  formats::Draft draft(path);
  print_model(model, format, [&](std::string_view text) { draft.write(text); }, control, options);
  draft.commit();
}

}  // namespace tallynet
