//! The topology, with what a run did to it.

use scivia_gen::Picture;
use scivia_sim::Event;

use super::Figure;
use crate::Point;

pub fn figure(point: &Point) -> Figure {
    let mut picture = Picture::new(&point.design);
    let mut caption = format!("The {}.", picture.caption());
    if let Some(report) = point.report() {
        caption += " A ring's load is the share of cycles in which its cables carried a packet or an echo.";
        picture = picture.loads(report.rings.iter().map(|ring| ring.load));
        picture = report.events.iter().fold(picture, |picture, incident| match &incident.event {
            Event::Cut(ring) => picture.cut(ring),
            Event::Kill(node) => picture.killed(*node),
            _ => picture,
        });
    }
    let (path, title) = ("topology.svg".to_owned(), "Topology and ring load".to_owned());
    Figure { path, title, caption, svg: picture.to_string() }
}
