//! Images to attach. Codex says nothing about one that it cannot read, so they are checked first.

use std::fs::{DirBuilder, File};
use std::io::Read;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::{ColorType, ImageFormat};

use super::Job;
use crate::codex::Machine;

const FORMATS: [ImageFormat; 4] = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP];

/// Gives the image's full path.
pub fn check_image(path: &Path) -> Result<PathBuf> {
    let unreadable = || format!("cannot read the image {}", path.display());
    ensure!(path.metadata().with_context(unreadable)?.is_file(), "{} is not a file", path.display());
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(32).read_to_end(&mut start)).with_context(unreadable)?;
    let is_image = image::guess_format(&start).is_ok_and(|format| FORMATS.contains(&format));
    ensure!(is_image, "{} is not a PNG, JPEG, GIF or WebP image", path.display());
    Ok(std::path::absolute(path)?)
}

pub fn is_named_like_image(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok_and(|format| FORMATS.contains(&format))
}

pub struct CheckImages(pub Vec<PathBuf>);

impl Job for CheckImages {
    type Output = Result<Vec<PathBuf>>;
    const IS_QUICK: bool = true;

    fn run(self, _: &Machine) -> Self::Output {
        self.0.iter().map(|path| check_image(path)).collect()
    }
}

pub enum Clipped {
    /// Saved as a file.
    Image(PathBuf),
    Text(String),
}

pub struct ReadClipboard;

impl Job for ReadClipboard {
    type Output = Result<Clipped>;

    fn run(self, machine: &Machine) -> Self::Output {
        let mut clipboard =
            arboard::Clipboard::new().context("This machine has no clipboard. Drop the image, or paste its path")?;
        let Ok(picture) = clipboard.get_image() else {
            return Ok(Clipped::Text(clipboard.get_text().context("The clipboard holds no image and no text")?));
        };
        let folder = machine.folders().cache.join("images");
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        let path = tempfile::Builder::new()
            .prefix("clipboard-")
            .suffix(".png")
            .tempfile_in(folder)?
            .into_temp_path()
            .keep()?;
        image::save_buffer(
            &path,
            &picture.bytes,
            picture.width.try_into()?,
            picture.height.try_into()?,
            ColorType::Rgba8,
        )?;
        Ok(Clipped::Image(path))
    }
}
