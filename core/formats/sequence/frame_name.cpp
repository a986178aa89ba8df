#include "core/formats/sequence/frame_name.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

/// A word and the number after it. Either may be empty.
struct NamePart {
  std::string word;
  std::string digits;
  /// Nothing lies between the two, and the part stands between separators.
  bool alone = false;
  /// What follows a wavelength's number in MetaMorph's "w1GFP".
  std::string suffix{};
};

bool isDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool isLetter(char letter) {
  return static_cast<unsigned char>(letter) > 127 || (letter >= 'a' && letter <= 'z');
}

std::vector<NamePart> partsOf(const std::string& name) {
  const std::string text = lowerCase(name) + "_";
  std::vector<NamePart> parts;
  for (std::size_t at = 0; at + 1 < text.size();) {
    const std::size_t start = at;
    const auto take = [&](auto belongs) {
      const std::size_t first = at;
      while (belongs(text[at])) ++at;
      return text.substr(first, at - first);
    };
    NamePart part{take(isLetter), take(isDigit)};
    if (at == start) {
      ++at;
      continue;
    }
    part.alone = (start == 0 || !isDigit(text[start - 1])) && !isLetter(text[at]);
    if (part.word == "w" && !part.digits.empty() && start > 0 && text[start - 1] == '_') {
      const std::size_t end = text.find('_', at);
      // In "w1488", a wavelength follows the channel's number.
      if (part.digits.size() == 4 && part.digits[0] != '0') {
        at -= 3;
        part.digits.resize(1);
      }
      part.suffix = name.substr(at, end - at);
      at = end;
    }
    if (part.word.empty() && !parts.empty() && parts.back().digits.empty())
      parts.back() = {parts.back().word, part.digits};
    else
      parts.push_back(part);
  }
  return parts;
}

std::string FrameName::* axisOf(const NamePart& part) {
  static const auto axes = [] {
    std::map<std::string, std::string FrameName::*> known;
    for (const auto& [words, axis] :
         {std::pair{"t time timepoint tp frame sk", &FrameName::time},
          {"c ch chan channel w wave", &FrameName::channel},
          {"z slice plane", &FrameName::slice},
          {"s pos position xy site fov field scene series tile well", &FrameName::position}})
      for (const std::string& word : split(words, " ")) known[word] = axis;
    return known;
  }();
  return axes.contains(part.word) && !(part.digits + part.suffix).empty() ? axes.at(part.word) : nullptr;
}

bool mayBeAWell(const std::vector<NamePart>& parts, std::size_t index) {
  const NamePart& part = parts[index];
  return (index + 1 < parts.size() || part.digits.size() == 2) && part.alone && part.word.size() == 1 &&
         part.word[0] >= 'a' && part.word[0] <= 'p' && !part.digits.empty() && part.digits.size() <= 2;
}

FrameName interpret(const std::vector<NamePart>& parts, const std::set<std::size_t>& wells) {
  FrameName name;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const NamePart& part = parts[index];
    const std::string number = withoutLeadingZeros(part.digits);
    const bool well = wells.contains(index) && mayBeAWell(parts, index);
    const auto axis = well ? &FrameName::position : axisOf(part);
    if (axis != nullptr) {
      addToKey(name.*axis, axis == &FrameName::position ? part.word + number : number);
      if (number.empty()) name.channel = part.suffix;
      if (!part.suffix.empty()) name.channelName = part.suffix;
    } else if (namesAChannel(part.word)) {
      addToKey(name.channelName, part.word == "cy" ? part.word + number : part.word);
      addToKey(name.channel, name.channelName);
    }
    if (axis == nullptr && !number.empty() && part.word != "cy") name.others.push_back(number);
    if (!well && !namesAChannel(part.word)) addToKey(name.pattern, part.word);
  }
  name.pattern = trimmed(name.pattern);
  return name;
}

}  // namespace

bool namesAChannel(const std::string& word) {
  static const std::vector<std::string> words = split(
      "dapi hoechst gfp egfp rfp mrfp cfp yfp bfp irfp mcherry cherry tdtomato dsred venus fitc tritc txred cy "
      "phase ph phc bf brightfield dic trans red green blue",
      " ");
  return std::ranges::count(words, word) > 0;
}

void addToKey(std::string& key, const std::string& part) {
  key += (key.empty() ? "" : " ") + part;
}

std::string withoutLeadingZeros(const std::string& digits) {
  return digits.empty() ? digits : digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

bool namesAnAxis(const Path& subfolder) {
  const std::vector<NamePart> parts = partsOf(subfolder.filename().string());
  return parts.size() == 1 && axisOf(parts.front()) != nullptr;
}

FrameNames readFrameNames(const Path& folder, const std::vector<Path>& files) {
  std::vector<std::vector<NamePart>> parts;
  std::set<std::size_t> wells;
  std::map<std::size_t, std::set<std::string>> lastLetters;
  for (const Path& file : files) {
    std::vector<NamePart>& own = parts.emplace_back(partsOf(file.stem().string()));
    if (file.parent_path() != folder) own.insert(own.begin(), partsOf(file.parent_path().filename().string()).at(0));
    for (std::size_t index = 0; index < own.size(); ++index)
      if (mayBeAWell(own, index)) {
        // A name that ends in "f07" more likely numbers a frame, unless others end in other letters.
        const bool likely = index + 1 < own.size()
                                ? own[index].word != "c"
                                : lastLetters[index].insert(own[index].word).second && lastLetters[index].size() > 1;
        if (likely) wells.insert(index);
      }
  }
  FrameNames names;
  for (std::size_t index = 0; index < files.size(); ++index)
    names.emplace_back(interpret(parts[index], wells)).path = files[index];
  return names;
}

}  // namespace cellreel
