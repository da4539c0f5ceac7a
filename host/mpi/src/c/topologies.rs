//! Cartesian and graph topologies.

use super::prelude::*;
use super::status::int_or_undefined;
use crate::collective::Collective;
use crate::communicator::{Axis, Communicator, Graph, Grid, Topology, balance};
use crate::request::PROC_NULL;

pub const CART: c_int = 211;
pub const GRAPH: c_int = 212;

fn grid(comm: &Comm) -> Result<&Grid> {
    match &comm.topology {
        Some(Topology::Grid(grid)) => Ok(grid),
        _ => Err(Class::TOPOLOGY.because("the communicator is not Cartesian")),
    }
}

fn graph(comm: &Comm) -> Result<&Graph> {
    match &comm.topology {
        Some(Topology::Graph(graph)) => Ok(graph),
        _ => Err(Class::TOPOLOGY.because("the communicator has no graph")),
    }
}

fn dimensions(count: c_int) -> Result<usize> {
    count.try_into().map_err(|_| Class::DIMS.because(format!("there are {count} dimensions")))
}

fn read_grid(
    comm: &Comm,
    count: c_int,
    lengths: Array<c_int>,
    periods: Array<c_int>,
) -> Result<Grid> {
    let axes = lengths.read(dimensions(count)?)?.into_iter().zip(periods.read(count as usize)?);
    let axes = axes.map(|(length, period)| Axis { length, is_periodic: period != 0 });
    Grid::new(axes.collect(), comm.size())
}

fn read_graph(comm: &Comm, count: Count, ends: Array<c_int>, edges: Array<c_int>) -> Result<Graph> {
    let ends = ends.read(count.0)?;
    let edges = edges.read(ends.last().map_or(0, |&last| last.max(0) as usize))?;
    Graph::new(&ends, &edges, comm.size())
}

fn create(mpi: &Library, comm: &Comm, colour: Option<c_int>, topology: Topology) -> Result<Handle> {
    let new = Collective::run(comm, |all| all.split(colour, 0))?;
    Ok(mpi.adopt(new.map(|new| Communicator { topology: Some(topology), ..new }), comm))
}

/// The first `size` ranks keep their places, and the rest get none.
fn place(comm: &Comm, size: usize) -> Option<usize> {
    Some(comm.rank).filter(|&rank| rank < size)
}

/// Fills as much of an array as it has room for.
fn fill(array: Array<c_int>, room: Count, values: impl IntoIterator<Item = c_int>) -> Result {
    array.write(values.into_iter().take(room.0))
}

export!(
    fn Dims_create(mpi: &Library, size: c_int, count: c_int, lengths: Array<c_int>) -> Result {
        let mut balanced = lengths.read(dimensions(count)?)?;
        balance(size, &mut balanced)?;
        lengths.write(balanced)
    }

    fn Topo_test(mpi: &Library, comm: Rc<Comm>, kind: Out<c_int>) -> Result {
        kind.set(match comm.topology {
            Some(Topology::Grid(_)) => CART,
            Some(Topology::Graph(_)) => GRAPH,
            None => UNDEFINED,
        })
    }

    fn Cart_create(
        mpi: &Library,
        comm: Intra,
        count: c_int,
        lengths: Array<c_int>,
        periods: Array<c_int>,
        _may_reorder: bool,
        new: Out<Handle>,
    ) -> Result {
        let grid = read_grid(&comm, count, lengths, periods)?;
        new.set(create(mpi, &comm, place(&comm, grid.size()).map(|_| 0), Topology::Grid(grid))?)
    }

    fn Cart_map(
        mpi: &Library,
        comm: Intra,
        count: c_int,
        lengths: Array<c_int>,
        periods: Array<c_int>,
        rank: Out<c_int>,
    ) -> Result {
        rank.set(int_or_undefined(place(&comm, read_grid(&comm, count, lengths, periods)?.size())))
    }

    fn Cart_sub(mpi: &Library, comm: Intra, stays: Array<c_int>, new: Out<Handle>) -> Result {
        let whole = grid(&comm)?;
        let stays = Vec::from_iter(stays.read(whole.0.len())?.into_iter().map(|flag| flag != 0));
        let (part, corner) = whole.slice(comm.rank, &stays);
        new.set(create(mpi, &comm, Some(corner), Topology::Grid(part))?)
    }

    fn Cartdim_get(mpi: &Library, comm: Rc<Comm>, count: Out<c_int>) -> Result {
        count.set(grid(&comm)?.0.len() as c_int)
    }

    fn Cart_get(
        mpi: &Library,
        comm: Rc<Comm>,
        room: Count,
        lengths: Array<c_int>,
        periods: Array<c_int>,
        coordinates: Array<c_int>,
    ) -> Result {
        let grid = grid(&comm)?;
        fill(lengths, room, grid.0.iter().map(|axis| axis.length))?;
        fill(periods, room, grid.0.iter().map(|axis| axis.is_periodic.into()))?;
        fill(coordinates, room, grid.coordinates(comm.rank))
    }

    fn Cart_rank(
        mpi: &Library,
        comm: Rc<Comm>,
        coordinates: Array<c_int>,
        rank: Out<c_int>,
    ) -> Result {
        let grid = grid(&comm)?;
        let at = coordinates.read(grid.0.len())?;
        let outside = || Class::ARG.because(format!("{at:?} lies outside the grid"));
        rank.set(grid.rank(at.iter().map(|&it| it.into())).ok_or_else(outside)?)
    }

    fn Cart_coords(
        mpi: &Library,
        comm: Rc<Comm>,
        rank: c_int,
        room: Count,
        coordinates: Array<c_int>,
    ) -> Result {
        fill(coordinates, room, grid(&comm)?.coordinates(comm.local.group.check_rank(rank)?))
    }

    fn Cart_shift(
        mpi: &Library,
        comm: Rc<Comm>,
        axis: c_int,
        steps: c_int,
        from: Out<c_int>,
        to: Out<c_int>,
    ) -> Result {
        let (grid, steps) = (grid(&comm)?, i64::from(steps));
        Class::ARG.unless((0..grid.0.len() as c_int).contains(&axis), || {
            format!("the grid has no dimension {axis}")
        })?;
        let shifted = |steps| grid.shifted(comm.rank, axis as usize, steps).unwrap_or(PROC_NULL);
        from.set(shifted(-steps)).and(to.set(shifted(steps)))
    }

    fn Graph_create(
        mpi: &Library,
        comm: Intra,
        count: Count,
        ends: Array<c_int>,
        edges: Array<c_int>,
        _may_reorder: bool,
        new: Out<Handle>,
    ) -> Result {
        let graph = read_graph(&comm, count, ends, edges)?;
        new.set(create(mpi, &comm, place(&comm, count.0).map(|_| 0), Topology::Graph(graph))?)
    }

    fn Graph_map(
        mpi: &Library,
        comm: Intra,
        count: Count,
        ends: Array<c_int>,
        edges: Array<c_int>,
        rank: Out<c_int>,
    ) -> Result {
        read_graph(&comm, count, ends, edges)?;
        rank.set(int_or_undefined(place(&comm, count.0)))
    }

    fn Graphdims_get(
        mpi: &Library,
        comm: Rc<Comm>,
        nodes: Out<c_int>,
        edges: Out<c_int>,
    ) -> Result {
        let graph = graph(&comm)?;
        nodes.set(graph.ends.len() as c_int).and(edges.set(graph.edges.len() as c_int))
    }

    fn Graph_get(
        mpi: &Library,
        comm: Rc<Comm>,
        most_ends: Count,
        most_edges: Count,
        ends: Array<c_int>,
        edges: Array<c_int>,
    ) -> Result {
        let graph = graph(&comm)?.clone();
        fill(ends, most_ends, graph.ends).and(fill(edges, most_edges, graph.edges))
    }

    fn Graph_neighbors_count(
        mpi: &Library,
        comm: Rc<Comm>,
        rank: c_int,
        count: Out<c_int>,
    ) -> Result {
        count.set(graph(&comm)?.neighbours(comm.local.group.check_rank(rank)?).len() as c_int)
    }

    fn Graph_neighbors(
        mpi: &Library,
        comm: Rc<Comm>,
        rank: c_int,
        room: Count,
        neighbours: Array<c_int>,
    ) -> Result {
        fill(
            neighbours,
            room,
            graph(&comm)?.neighbours(comm.local.group.check_rank(rank)?).to_vec(),
        )
    }
);
