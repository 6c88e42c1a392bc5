#include "formats/xml.hpp"

#include "support/text.hpp"
#include "tallynet/errors.hpp"

namespace tallynet::formats {

std::string xml_text(std::string_view name) {
  std::string text;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char byte = name[at];
    const std::string_view ahead = name.substr(at, 3);
    if (byte == '&' || byte == '<' || byte == '>') {
      text += byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : "&gt;";
    } else if (byte == '"' || byte == '\t' || byte == '\n' || byte == '\r') {
      text += "&#" + std::to_string(byte) + ";";
    } else if (static_cast<unsigned char>(byte) < ' ' || ahead == "\xEF\xBF\xBE" ||
               ahead == "\xEF\xBF\xBF") {
      throw ModelError("XML cannot hold the control character in the text that starts " +
                       in_quotes(name.substr(0, at)) + "; write .tnet");
    } else {
      text += byte;
    }
  }
  return text;
}

}  // namespace tallynet::formats
