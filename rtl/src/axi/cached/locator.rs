//! Recognises the coherent range.

use scivia_hdl::prelude::*;
use scivia_spec::axi::WINDOW_GRAIN;

use crate::Params;
use crate::axi::address_range::AddressRange;
use crate::transport::HostList;

#[derive(LogicBlock, Default)]
pub(super) struct CoherentRange {
    pub node: Signal<In, Bits<16>>,
    pub page: Signal<In, Bits<36>>,
    /// The node is a host, and the page lies in the range.
    pub holds: Signal<Out, bool>,
    /// The page's place in the range.
    pub place: Signal<Out, Bits<10>>,
    range: AddressRange,
    hosts: HostList,
    _first_page: u64,
    _page_mask: u64,
}

impl CoherentRange {
    pub fn new(params: &Params) -> Self {
        let config = params.coherence().expect("the design is coherent");
        let pages = (config.size / WINDOW_GRAIN).next_power_of_two();
        Self {
            range: AddressRange::new("coherent_offsets".into(), config.base, config.size),
            hosts: HostList::new(params),
            _first_page: config.base / WINDOW_GRAIN % pages,
            _page_mask: pages - 1,
            ..Self::default()
        }
    }
}

/// Leaves an id that is no host's to the uncached path, which knows its error.
#[hdl]
impl Logic for CoherentRange {
    fn update(&mut self) {
        self.range.address.next = concat::<48>((self.page.val(), bits::<12>(0))).resize::<64>();
        self.hosts.peer.next = self.node.val();
        self.holds.next = self.range.holds.val() & !self.hosts.absent.val();
        self.place.next = (self.page.val().resize::<10>() - self._first_page) & self._page_mask;
    }
}
