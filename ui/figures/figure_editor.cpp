#include "ui/figures/figure_editor.hpp"

#include <QColorDialog>
#include <QRegularExpressionValidator>

#include "core/base/text.hpp"
#include "core/results/report/finishing.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {
namespace {

constexpr int givenTitleRole = Qt::UserRole;
constexpr int chosenColourRole = Qt::UserRole + 1;

/// Leaves alone what is being typed.
void showIn(QLineEdit* field, const std::optional<std::string>& chosen, const QString& otherwise) {
  if (!field->isModified()) field->setText(qt(chosen.value_or("")));
  field->setPlaceholderText(otherwise);
}

}  // namespace

FigureEditor::FigureEditor(Document& document) : document_(document) {
  form_->setContentsMargins({});
  form_->setVerticalSpacing(3);
  title_ = makeField(tr("Figure title"),
                     [](FigureEdit& edit, std::optional<std::string> text) { edit.title = std::move(text); });
  form_->addRow(tr("Title"), title_);
  x_ = addAxis("x", &FigureEdit::x);
  y_ = addAxis("y", &FigureEdit::y);
  form_->addRow(tr("Width"), width_);
  connect(width_, &QSpinBox::valueChanged, this, [this](int mm) {
    document_.changeFigures(
        [&](ReportOptions& options) { (name_ == letteredName ? options.panelsWidthMm : options.widthMm) = mm; });
  });
  addPanelControls();

  cellsAs_->addItems({tr("dots"), tr("boxes"), tr("violins")});
  timeUnit_->addItems({tr("what suits"), "s", "min", "h"});
  lengthUnit_->addItems({"µm", "mm"});
  for (QComboBox* box : {cellsAs_, timeUnit_, lengthUnit_}) {
    form_->addRow(box->accessibleName(), box);
    connect(box, &QComboBox::activated, this, [this] {
      document_.changeFigures([this](ReportOptions& options) {
        options.cellsAs = static_cast<CellsAs>(cellsAs_->currentIndex());
        options.millimetres = lengthUnit_->currentIndex() == 1;
        options.timeUnit = timeUnit_->currentIndex() > 0 ? timeUnit_->currentText().toStdString() : "";
      });
    });
  }
  addGroupControls();
}

void FigureEditor::changeEdit(const std::function<void(FigureEdit&)>& change) {
  document_.changeFigures([&](ReportOptions& options) {
    change(options.edits[name_]);
    if (options.edits[name_] == FigureEdit()) options.edits.erase(name_);
  });
}

QLineEdit* FigureEditor::makeField(const QString& name,
                                   const std::function<void(FigureEdit&, std::optional<std::string>)>& set) {
  auto* field = named(new QLineEdit, name);
  field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(field, &QLineEdit::editingFinished, this, [=, this] {
    if (!field->isModified()) return;
    field->setModified(false);
    changeEdit([&](FigureEdit& edit) {
      set(edit, field->text().isEmpty() ? std::nullopt : std::optional(field->text().toStdString()));
    });
  });
  return field;
}

FigureEditor::AxisFields FigureEditor::addAxis(const QString& letter, AxisEdit FigureEdit::* axis) {
  const auto limit = [&](const QString& name, std::optional<double> AxisEdit::* end) {
    QLineEdit* field = makeField(name.arg(letter), [=](FigureEdit& edit, const std::optional<std::string>& text) {
      edit.*axis.*end = parseNumber(text.value_or(""));
    });
    field->setValidator(new QRegularExpressionValidator(QRegularExpression(R"(-?\d*\.?\d*(e-?\d{1,2})?)"), field));
    return field;
  };
  AxisFields fields{
      makeField(tr("Title of the %1 axis").arg(letter),
                [=](FigureEdit& edit, std::optional<std::string> text) { (edit.*axis).title = std::move(text); }),
      limit(tr("Lowest %1"), &AxisEdit::low), limit(tr("Highest %1"), &AxisEdit::high),
      named(checkBox(tr("log"),
                     [=, this](bool on) { changeEdit([=](FigureEdit& edit) { (edit.*axis).logarithmic = on; }); }),
            tr("Logarithmic %1").arg(letter))};
  fields.scale = widgetWith(row({{fields.low, 1}, {fields.high, 1}, fields.logarithmic}, {.spacing = 3}));
  form_->addRow(tr("%1 axis").arg(letter), fields.title);
  form_->addRow(tr("Limits"), fields.scale);
  return fields;
}

void FigureEditor::addPanelControls() {
  isPanel_ = checkBox(tr("Panel of the lettered figure"), [this](bool on) {
    if (on) emit panelAdded();
    document_.changeFigures([&](ReportOptions& options) {
      std::erase(options.panels, name_);
      if (on && options.panels.size() < mostPanels) options.panels.push_back(name_);
    });
  });
  isPanel_->setToolTip(tr("The panels get their letters in the order in which you tick them."));
  form_->addRow(isPanel_);
  form_->addRow(tr("In a row"), columns_);
  connect(columns_, &QSpinBox::valueChanged, this, [this](int count) {
    document_.changeFigures([=](ReportOptions& options) { options.panelColumns = count; });
  });
  takeFrame_ = textButton(tr("Use the frame on view"), [this] {
    document_.changeFigures([this](ReportOptions& options) { options.pictureFrame = document_.frame(); });
  });
  form_->addRow(takeFrame_);
}

void FigureEditor::addGroupControls() {
  const auto mover = [this](int step) {
    return [this, step] {
      const int from = groups_->currentRow();
      if (from < 0 || from + step < 0 || from + step >= groups_->count()) return;
      groups_->insertItem(from + step, groups_->takeItem(from));
      groups_->setCurrentRow(from + step);
      takeGroups();
    };
  };
  const auto recolour = [this] {
    if (groups_->currentItem() == nullptr) return;
    auto* dialog = new QColorDialog(groups_->currentItem()->data(Qt::DecorationRole).value<QColor>(), window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QColorDialog::colorSelected, this, [this](const QColor& colour) {
      if (groups_->currentItem() != nullptr) groups_->currentItem()->setData(chosenColourRole, colour.rgb() & RGB_MASK);
    });
    dialog->open();
  };
  groups_->setToolTip(tr("Double-click a group, or press F2, to rename it."));
  groups_->setFixedHeight(5 * fontMetrics().lineSpacing());
  connect(groups_, &QListWidget::itemChanged, this, &FigureEditor::takeGroups);
  QLayout* buttons =
      row({textButton(tr("Up"), mover(-1)), textButton(tr("Down"), mover(1)), textButton(tr("Colour…"), recolour)},
          {.spacing = 3});
  for (int index = 0; index < buttons->count(); ++index) buttons->itemAt(index)->widget()->setMinimumWidth(40);
  form_->addRow(widgetWith(column({groups_, buttons}, {.spacing = 3})));
}

void FigureEditor::takeGroups() {
  std::vector<GroupStyle> styles;
  for (int index = 0; index < groups_->count(); ++index) {
    const QListWidgetItem& item = *groups_->item(index);
    const QString given = item.data(givenTitleRole).toString();
    const QVariant colour = item.data(chosenColourRole);
    styles.push_back({given.toStdString(), item.text() == given ? "" : item.text().trimmed().toStdString(),
                      colour.isValid() ? std::optional(colour.toUInt()) : std::nullopt});
  }
  document_.changeFigures([&](ReportOptions& options) { options.groups = styles; });
}

void FigureEditor::offer(const Study& study) {
  const QSignalBlocker quiet(groups_);
  const int current = groups_->currentRow();
  groups_->clear();
  std::set<const Design::Group*> listed;
  for (const Panel& panel : panelsOf(study.design))
    for (const auto [group, colour] : panel.entries) {
      if (!listed.insert(group).second) continue;
      auto* item = new QListWidgetItem(qt(group->title()), groups_);
      item->setFlags(item->flags() | Qt::ItemIsEditable);
      item->setData(Qt::DecorationRole, QColor(colour));
      item->setData(givenTitleRole, qt(group->givenTitle()));
      if (group->colour) item->setData(chosenColourRole, *group->colour);
    }
  groups_->setCurrentRow(clamped(current, 0, groups_->count() - 1));
  cellsAs_->setCurrentIndex(static_cast<int>(study.choices.cellsAs));
  timeUnit_->setCurrentIndex(greater(0, timeUnit_->findText(qt(study.choices.timeUnit))));
  form_->setRowVisible(timeUnit_, study.timeline.timed);
  lengthUnit_->setCurrentIndex(study.choices.millimetres ? 1 : 0);
  form_->setRowVisible(lengthUnit_, study.digested.calibrated);
}

void FigureEditor::showAxis(const AxisFields& fields, const Figure::Axis& axis, const AxisEdit& edit, bool isFree) {
  const auto textOfLimit = [](std::optional<double> limit) {
    return limit ? std::optional(numberText(*limit)) : std::nullopt;
  };
  showIn(fields.title, edit.title, qt(axis.title));
  showIn(fields.low, textOfLimit(edit.low), tr("from"));
  showIn(fields.high, textOfLimit(edit.high), tr("to"));
  fields.logarithmic->setChecked(axis.logarithmic);
  form_->setRowVisible(fields.title, !axis.title.empty() || !axis.ticks.empty());
  form_->setRowVisible(fields.scale, isFree && (axis.ticks.empty() || axis.logarithmic));
  fields.logarithmic->setEnabled(axis.ticks.empty());
}

void FigureEditor::showFigure(const Figure* figure) {
  const Figure none;
  const Figure& shown = figure != nullptr ? *figure : none;
  const ReportOptions& options = document_.figures();
  name_ = shown.name;
  const FigureEdit edit = options.edits.contains(name_) ? options.edits.at(name_) : FigureEdit();
  showIn(title_, edit.title, qt(shown.title));
  showAxis(x_, shown.x, edit.x, figure != nullptr && shown.hasFreeAxes());
  showAxis(y_, shown.y, edit.y, figure != nullptr && shown.hasFreeAxes());
  const std::array quiet{QSignalBlocker(width_), QSignalBlocker(columns_)};
  width_->setValue(qRound(shown.panels.empty() ? options.widthMm : options.panelsWidthMm));
  columns_->setValue(options.panelColumns);
  isPanel_->setChecked(std::ranges::count(options.panels, name_) > 0);
  form_->setRowVisible(title_, figure != nullptr);
  form_->setRowVisible(isPanel_, figure != nullptr && shown.panels.empty());
  form_->setRowVisible(columns_, !shown.panels.empty());
  form_->setRowVisible(takeFrame_, name_ == pictureName && document_.hasMovie());
}

}  // namespace cellreel::ui
