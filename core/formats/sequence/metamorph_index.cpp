#include "core/formats/sequence/metamorph_index.hpp"

#include <map>

#include "core/base/text.hpp"
#include "core/formats/sequence/name_pattern.hpp"
#include "core/formats/units.hpp"

namespace cellreel {
namespace {

/// Lines such as `"Stage1", "B02"`.
class MetaMorphIndex {
 public:
  explicit MetaMorphIndex(const Path& path) {
    for (const std::string& line : split(readTextFile(path, "MetaMorph index", maxMetadataBytes), "\r\n"))
      if (const auto comma = line.find(','); comma != std::string::npos)
        values_[unquoted(line.substr(0, comma))] = validUtf8(unquoted(line.substr(comma + 1)));
  }

  std::string operator[](const std::string& key) const { return values_.contains(key) ? values_.at(key) : ""; }

  NamePattern pattern() const {
    const auto part = [&](const char* key, const char* text) { return (*this)[key] == "FALSE" ? "" : text; };
    return NamePattern(std::string("[_w{c}{channel}]") + part("DoStage", "[_s{field}]") +
                       part("DoTimelapse", "[_t{t}]"));
  }

  /// The channel's number runs straight into its name, which may start with digits too.
  void nameChannel(FrameName& name) const {
    const std::string both = name.channel + name.channelName;
    const auto isNamedAfter = [&](std::size_t digits) {
      const std::string wave = (*this)["WaveName" + both.substr(0, digits)];
      return name.channel.size() >= digits && !wave.empty() && (both.size() == digits || both[digits] == wave.front());
    };
    if (name.channel.empty()) {
      if ((*this)["NWavelengths"] == "1") name.channelName = (*this)["WaveName1"];
      return;
    }
    name.channel.resize(isNamedAfter(2) ? 2 : 1);
    name.channelName = (*this)["WaveName" + name.channel];
    if (name.channelName.empty()) name.channelName = both.substr(name.channel.size());
  }

 private:
  static std::string unquoted(const std::string& text) { return replaced(std::string(trimmed(text)), "\"", ""); }

  std::map<std::string, std::string> values_;
};

}  // namespace

void readMetaMorphIndex(const Path& index, const Listing& listing, FolderReading& reading) {
  const MetaMorphIndex keys(index);
  const std::string experiment = index.stem().string();
  for (FrameName& name : namesThatFit(listing, keys.pattern(), experiment)) {
    keys.nameChannel(name);
    name.pattern = lowerCase(experiment);
    name.place.name = keys["Stage" + name.place.field];
    reading.names.push_back(std::move(name));
  }
  if (keys["DoZSeries"] != "TRUE") return;
  reading.filesHoldSlices = true;
  reading.calibration.zStepUm =
      toMicrometres(std::abs(parseNumber(replaced(keys["ZStepSize"], ",", ".")).value_or(0)), "um");
}

}  // namespace cellreel
