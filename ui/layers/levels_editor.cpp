#include "ui/layers/levels_editor.hpp"

#include <QToolTip>

#include "core/base/text.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

LevelsEditor::LevelsEditor(Document& document, LivePreview& preview, const QStringList& names)
    : document_(document), preview_(preview) {
  named(histogram_, names[0])->setToolTip(tr("Drag the lines to set the two ends. They change the display only."));
  connect(histogram_, &HistogramView::dragged, this, &LevelsEditor::setLevel);
  for (const int handle : {0, 1}) {
    QLineEdit* level = named(levels_.at(handle), names[1 + handle]);
    level->setToolTip(level->accessibleName());
    level->setMinimumWidth(40);
    connect(level, &QLineEdit::editingFinished, this, [this, level, handle] {
      if (!level->isModified()) return;
      level->setModified(false);
      if (const auto value = parseNumber(level->text().toStdString()))
        setLevel(handle, *value);
      else
        QToolTip::showText(level->mapToGlobal(level->rect().bottomLeft()),
                           tr("Enter a number, with a point for decimals."), level);
    });
  }
  QAbstractButton* automatic = named(textButton(tr("Auto"), [this] { fit(); }), names[3]);
  setLayout(column({histogram_, row({levels_[0], automatic, levels_[1]})}, {.spacing = 3}));
}

void LevelsEditor::showLayer(const std::string& layer, std::shared_ptr<const Distribution> distribution,
                             Contrast contrast) {
  layer_ = layer;
  contrast_ = contrast;
  histogram_->setContent(std::move(distribution), {contrast.low, contrast.high});
  for (const auto& [level, value] : {std::pair{levels_[0], contrast.low}, {levels_[1], contrast.high}})
    if (const QString text = shortNumber(value, 4); !level->isModified() && level->text() != text) level->setText(text);
}

void LevelsEditor::setLevel(int handle, double value) {
  // The levels may not meet, so one pushes the other along.
  const double gap = greater(std::abs(value) * 1e-5, (contrast_.high - contrast_.low) / 100);
  const Contrast moved = handle == 0 ? Contrast{value, greater(contrast_.high, value + gap)}
                                     : Contrast{lesser(contrast_.low, value - gap), value};
  document_.changeView([&](ViewSettings& view) { view.layers[layer_].contrast = moved; });
}

}  // namespace cellreel::ui
