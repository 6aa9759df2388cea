//! All that can be worked out about a product before its registers are seen.

use super::layout::{Architecture, Cell, Place, b_group};
use super::widen::{Matrix, Source};
use super::{Element, Kind, Product};
use crate::simd::{LINE, TILE};

/// How a sum of products, which is an f32, joins the total.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Join {
    /// There is no sum apart: each product is added to the total, with one rounding.
    Fused,
    Add,
    /// Likewise, with denormal totals flushed.
    AddFlushing,
    /// The sum is multiplied by its two scales first.
    AddScaled,
    /// The new total is rounded to nearest even as an f16.
    F16,
    /// The new total is cut to a bf16.
    Bf16,
    /// Sums of integers are exact: none reaches 2^22.
    Wrapping,
    Saturating,
}

/// Up to [`TILE`] lines of D that come from the same 16 positions of A, and the same 16 of B.
pub(super) struct Tile {
    pub a_part: usize,
    pub b_part: usize,
    /// How many of `rows` and `lines` count.
    pub count: usize,
    /// Each line's row of A, within the part.
    pub rows: [u8; TILE],
    /// Where each is among the totals.
    pub lines: [u8; TILE],
}

pub(super) struct Plan {
    pub product: Product,
    /// The lines of A and B: for each part of their width, one for each k.
    pub inputs: [Matrix; 2],
    /// For each line of a sparse A, where its indices are, and the first of its four lines of B.
    pub indices: Vec<(Source, usize)>,
    /// The lines of a 16-bit C or D, whose totals are kept apart as f32.
    pub narrow_totals: Option<Matrix>,
    pub tiles: Vec<Tile>,
    /// If every tile is full and is summed in one go from dense lines, how far apart its rows are.
    pub row_step: Option<u8>,
    /// Each four lanes of a line are a block with its own A.
    pub has_small_blocks: bool,
    /// The products of one result, and how many of them are summed before they join the total.
    pub products: usize,
    pub stride: usize,
    pub join: Join,
    pub result_rows: usize,
}

impl Plan {
    pub fn new(product: Product) -> Self {
        let layout = product.layout;
        let order = order(&product);
        let b_order = match layout.shape.kind {
            Kind::Sparse => (0..layout.shape.depth).collect(),
            Kind::Dense | Kind::Microscaled => order.clone(),
        };
        let tiles = tiles(&product);
        Self {
            product,
            inputs: [input(&product, 0, &order), input(&product, 1, &b_order)],
            indices: indices(&product, &order),
            narrow_totals: narrow_totals(&product),
            row_step: row_step(&product, &tiles),
            tiles,
            has_small_blocks: layout.shape.size < LINE && product.a_block.is_none(),
            products: layout.shape.products(),
            stride: stride(&product),
            join: join(&product),
            result_rows: layout.result_registers() * layout.groups() / 2,
        }
    }
}

/// The order in which A's stored values are used. Saturating sums take one group after another.
fn order(product: &Product) -> Vec<usize> {
    let mut order: Vec<usize> = (0..product.layout.shape.products()).collect();
    if product.saturates {
        order.sort_by_key(|&k| product.layout.input(0, 0, k));
    }
    order
}

fn stride(product: &Product) -> usize {
    let shape = product.layout.shape;
    let is_gfx11 = product.layout.architecture == Architecture::Gfx11;
    match shape.result {
        Element::F16 | Element::Bf16 if is_gfx11 => 2,
        Element::F16 | Element::Bf16 => 4,
        Element::I32 if product.saturates && is_gfx11 => 16 / shape.inputs[0].bits(),
        Element::I32 if product.saturates => shape.products() / 2,
        _ => shape.products().min(32),
    }
}

fn join(product: &Product) -> Join {
    let shape = product.layout.shape;
    match shape.result {
        Element::F16 => Join::F16,
        Element::Bf16 => Join::Bf16,
        Element::I32 if product.saturates => Join::Saturating,
        Element::I32 => Join::Wrapping,
        _ if shape.inputs[0] == shape.result => Join::Fused,
        _ if product.is_scaled => Join::AddScaled,
        _ if product.flushes_totals => Join::AddFlushing,
        _ => Join::Add,
    }
}

/// Where the bits from `first_bit` on are, in the lanes of `group`.
fn source(product: &Product, group: usize, first_bit: usize) -> Source {
    let line = first_bit / 32 * product.layout.groups() + group;
    Source { line: line as u8, shift: (first_bit % 32) as u8 }
}

/// Each part of the width, with each of `order`.
fn lines(product: &Product, order: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    let parts = 0..product.layout.width() / LINE;
    parts.flat_map(move |part| order.iter().map(move |&k| (part, k)))
}

fn input(product: &Product, input: usize, order: &[usize]) -> Matrix {
    let element = product.layout.shape.inputs[input];
    let pattern = if input == 1 { product.b_pattern } else { 0 };
    let sources = lines(product, order).map(|(part, k)| {
        let Place { group, slot } = product.layout.input(input, part, k);
        source(product, b_group(pattern, group), slot * element.bits())
    });
    let [low, high] = product.negates[input].map(u32::from);
    Matrix {
        flip: low << 15 | high << 31,
        flushes: product.flushes_inputs,
        ..Matrix::new(element, product.layout.groups(), sources.collect())
    }
}

/// A stored value's index is two bits of its own lane, and picks one of four rows of B.
fn indices(product: &Product, order: &[usize]) -> Vec<(Source, usize)> {
    let layout = product.layout;
    if layout.shape.kind != Kind::Sparse {
        return Vec::new();
    }
    let first = usize::from(product.index_set) * layout.slots(0);
    let index = |(part, k)| {
        let Place { group, slot } = layout.input(0, part, k);
        (source(product, group, 2 * (first + slot)), 4 * (k / 2))
    };
    lines(product, order).map(index).collect()
}

fn result_places(product: &Product) -> impl Iterator<Item = Place> {
    let groups = product.layout.groups();
    let slots = 0..product.layout.result_slots();
    slots.flat_map(move |slot| (0..groups).map(move |group| Place { group, slot }))
}

fn narrow_totals(product: &Product) -> Option<Matrix> {
    const SIGNS: u32 = 0x8000_8000;
    let layout = product.layout;
    let half = if product.high_half { 16 } else { 0 };
    let sources = result_places(product)
        .map(|place| source(product, place.group, place.slot * layout.result_stride() + half));
    (layout.shape.result.bits() == 16).then(|| Matrix {
        clear: if product.c_absolute { SIGNS } else { 0 },
        flip: if product.c_negated { SIGNS } else { 0 },
        flushes: product.flushes_totals,
        ..Matrix::new(layout.shape.result, layout.groups(), sources.collect())
    })
}

fn tiles(product: &Product) -> Vec<Tile> {
    let layout = product.layout;
    let size = layout.shape.size;
    let words = layout.shape.result.bits().div_ceil(32);
    let mut tiles: Vec<Tile> = Vec::new();
    let mut places = Vec::from_iter(result_places(product));
    places.sort_by_key(|&place| layout.result(place).row);
    for place in places {
        let Cell { row, column } = layout.result(place);
        let row = product.a_block.map_or(row, |block| usize::from(block) * size + row % size);
        let a_part = row / LINE;
        let b_part = column / LINE;
        let has_room =
            |tile: &Tile| tile.a_part == a_part && tile.b_part == b_part && tile.count < TILE;
        let tile = match tiles.iter().position(has_room) {
            Some(index) => &mut tiles[index],
            None => tiles.push_mut(Tile { a_part, b_part, count: 0, rows: [0; _], lines: [0; _] }),
        };
        tile.rows[tile.count] = (row % LINE) as u8;
        tile.lines[tile.count] = (place.slot * words * layout.groups() + place.group) as u8;
        tile.count += 1;
    }
    tiles
}

fn row_step(product: &Product, tiles: &[Tile]) -> Option<u8> {
    let shape = product.layout.shape;
    let is_plain =
        shape.kind != Kind::Sparse && shape.size >= LINE && stride(product) == shape.depth;
    let has_step = |tile: &Tile, step| {
        tile.count == TILE && tile.rows.is_sorted_by(|&row, &next| next == row + step)
    };
    [1, 2].into_iter().find(|&step| is_plain && tiles.iter().all(|tile| has_step(tile, step)))
}
