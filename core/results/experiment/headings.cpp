#include "core/results/experiment/headings.hpp"

#include <regex>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

struct HeadingForm {
  Topic topic;
  std::regex form;
};

/// For headings in small letters, with one space between words. The first form that fits counts.
const std::vector<HeadingForm>& headingForms() {
  using enum Topic;
  const auto whole = [](const std::string& words) { return std::regex(words); };
  const auto within = [](const std::string& words) { return std::regex("(.* )?(" + words + ")s?( .*)?"); };
  static const std::vector<HeadingForm> forms{
      {Well, whole("well")},
      {Well, whole("wells|(plate |destination )?well ?(id|name|position|pos|label|location|address)?")},
      {Row, whole("(well |plate )?row")},
      {Column, whole("(well |plate )?col(umn)?")},
      {Movie, whole("movie")},
      {Movie, whole("(movie|file|image|video) ?(name|file|path)?|path")},
      {Position, whole("position")},
      {Condition, whole("condition")},
      {Condition, whole("conditions|(condition|treatment) ?(name|group)?|treatments")},
      {Condition, whole("(compound|drug|inhibitor|perturbation) ?(name)?")},
      {Condition, whole("(experimental )?group ?(name)?")},
      {Dose, whole("(dose|concentration|conc)( .*)?")},
      {DoseUnit, whole("((dose|concentration|conc) )?units?")},
      {Replicate, whole("replicate")},
      {Remark, within("note|comment|remark|description|observation|date|tech|technical")},
      {Replicate, within("(bio)?(replicate|rep|repeat)")},
      {Plate, within("plate|plateid|barcode")},
      {Dose, within("dose|dosage|concentration|conc")},
      {Factor, within("line|cellline|genotype|strain|type|sirna|shrna|sgrna|gene|mutant|construct|clone|medium|sex")},
      {Specimen, within("mouse|animal|rat|fish|embryo|donor|patient|subject")},
      {Remark, within("id|sample|sampleid|number|no|nr|index|lot|batch|experiment|exp|run|passage|dish|flask|slide|"
                      "coverslip|field|site|fov|folder|operator|user|experimenter|person|by|qc|flag|status|quality")},
      {Remark, whole("name|label|")}};
  return forms;
}

/// The place of the first form that fits, or the number of forms.
std::size_t formOf(const std::string& heading) {
  static const std::regex unitsColumn(R"(.* units?)");
  const std::string words = joined(split(lowerCase(heading), " _-.,:;#()[]"), " ");
  const auto& forms = headingForms();
  const auto fits = [&](const HeadingForm& each) {
    return std::regex_match(words, each.form) && (each.topic != Topic::Dose || !std::regex_match(words, unitsColumn));
  };
  return std::ranges::find_if(forms, fits) - forms.begin();
}

}  // namespace

bool isUnitOfDose(const std::string& word) {
  static const std::regex form(R"((p|n|u|µ|μ|m)(M|mol/l)|M|(p|n|u|µ|μ|m)?(g|i?u)/(u|µ|μ|m)?l|%|gy|moi)",
                               std::regex::icase);
  // Lengths and "M" for male are no doses.
  return std::regex_match(word, form) && !word.ends_with('m');
}

std::string unitInHeading(const std::string& heading) {
  const Words words = split(heading, " _,()[]");
  if (words.size() < 2) return {};
  const bool bracketed = heading.ends_with(')') || heading.ends_with(']');
  static const std::regex smallLetters("(p|n|u|µ|μ|m)m");
  return bracketed || isUnitOfDose(words.back()) || std::regex_match(words.back(), smallLetters) ? words.back() : "";
}

Topic topicOf(const std::string& heading) {
  const std::size_t form = formOf(heading);
  const Topic topic = form < headingForms().size() ? headingForms()[form].topic : Topic::Unknown;
  const bool open = topic == Topic::Unknown || topic == Topic::Factor;
  return open && isUnitOfDose(unitInHeading(heading)) ? Topic::Dose : topic;
}

std::optional<std::size_t> columnAbout(Topic topic, const Words& headings) {
  std::optional<std::size_t> best;
  for (std::size_t column = 0; column < headings.size(); ++column)
    if (topicOf(headings[column]) == topic && (!best || formOf(headings[column]) < formOf(headings[*best])))
      best = column;
  return best;
}

}  // namespace cellreel
