#include "ui/stills/still_dialog.hpp"

#include <QApplication>
#include <QClipboard>

#include "core/jobs/export/refusals.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {

class StillDialog::Preview : public QWidget {
 public:
  explicit Preview(const QImage& image) : image_(image) { setMinimumSize(240, 160); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    if (!image_.isNull())
      shown_ = image_.scaled(size() * devicePixelRatioF(), Qt::KeepAspectRatio, Qt::SmoothTransformation);
    shown_.setDevicePixelRatio(devicePixelRatioF());
    QPainter painter(this);
    painter.fillRect(rect(), theme::now().canvas);
    // The last picture stays, dimmed, until the next one is there.
    painter.setOpacity(image_.isNull() ? 0.4 : 1);
    const QSizeF free = size() - shown_.deviceIndependentSize();
    painter.drawImage(QPointF(free.width(), free.height()).toPoint() / 2, shown_);
  }

 private:
  const QImage& image_;
  QImage shown_;
};

StillDialog::StillDialog(QWidget& window, Document& document, const QString& title)
    : QDialog(&window), document_(document), preview_(new Preview(image_)) {
  setWindowTitle(title);
  setAttribute(Qt::WA_DeleteOnClose);
  form_->setVerticalSpacing(4);
  first_ = addNumber(tr("From frame"), document.range().first, 0, document.frameCount() - 1);
  last_ = addNumber(tr("To frame"), document.range().last, 0, document.frameCount() - 1);
  partOnView_ = addFlag(tr("Only the part on view"), false);
  form_->setRowVisible(partOnView_, document.view().camera.has_value());
  needImage_ = {textButton(tr("Copy"), [this] { QApplication::clipboard()->setImage(image_); }),
                textButton(tr("Save…"), [this] { askToSave(); })};

  QWidget* side = scrolling(widgetWith(form_));
  side->setFixedWidth(290);
  auto* layout = new QGridLayout(this);
  layout->addWidget(side, 0, 0);
  layout->addWidget(preview_, 0, 1);
  QLayout* bottom = row({{status_, 1}, needImage_[0], needImage_[1], textButton(tr("Close"), [this] { reject(); })});
  layout->addLayout(bottom, 1, 0, 1, 2);
  layout->setRowStretch(0, 1);
  resize(window.size() * 0.88);

  rest_.setSingleShot(true);
  rest_.setInterval(80);
  connect(&rest_, &QTimer::timeout, this, &StillDialog::make);
  connect(&document, &Document::movieChanged, this, &QDialog::reject);
  remake();
}

void StillDialog::remake() {
  showImage({});
  rest_.start();
}

void StillDialog::showImage(const QImage& image) {
  // A picture of choices that have changed since must not be saved.
  image_ = rest_.isActive() ? QImage() : image;
  for (QWidget* button : needImage_) button->setEnabled(!image_.isNull());
  showStatus(image_.isNull() ? tr("Drawing…")
                             : tr("%1 × %2 px. The colours are the view's.").arg(image.width()).arg(image.height()));
  preview_->update();
}

QSpinBox* StillDialog::addNumber(const QString& name, int value, int least, int most) {
  QSpinBox* box = numberBox(name, value, least, most);
  connect(box, &QSpinBox::valueChanged, this, &StillDialog::remake);
  form_->addRow(name, box);
  return box;
}

QAbstractButton* StillDialog::addFlag(const QString& name, bool on) {
  QAbstractButton* box = checkBox(name, [this](bool /*on*/) { remake(); });
  box->setText(QString(name).replace("&", "&&"));
  box->setChecked(on);
  form_->addRow(box);
  return box;
}

QComboBox* StillDialog::addChoice(const QString& name, const QStringList& choices) {
  QComboBox* box = narrowChoice(name);
  box->addItems(choices);
  connect(box, &QComboBox::currentIndexChanged, this, &StillDialog::remake);
  form_->addRow(name, box);
  return box;
}

void StillDialog::save(const Path& path) {
  if (extensionOf(path) != ".png") failToWrite(path, "a picture's name must end in .png");
  refuseToReplace(document_.source().info(), path);
  savePng(image_, path);
}

void StillDialog::askToSave() {
  askForPath(this, PathKind::ToSave, tr("Save the picture"), saveFilter_,
             windowTitle().section(' ', 0, 0).toLower() + ".png", [this](const QString& path) {
               try {
                 save(path.toStdString());
                 showStatus(tr("Saved %1.").arg(qt(inQuotes(path.toStdString()))));
               } catch (const Error& error) {
                 showStatus(error.what());
               }
             });
}

}  // namespace cellreel::ui
