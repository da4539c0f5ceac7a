//! One TLP, in the order of its bytes on the link.

use scivia_spec::tlp::{Beat, Completion, Header, Request, head, kind, status};

pub fn check(bytes: &[u8]) -> bool {
    let dwords = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_be_bytes));
    let beats = (0..dwords.len()).step_by(2).map(|start| Beat::first_of(&dwords[start..]));
    assert!(beats.flat_map(Beat::dwords).eq(dwords.iter().copied()));

    let (header, payload) = match Header::decode(&dwords) {
        Ok(decoded) => decoded,
        Err(flaw) => {
            assert!(!flaw.to_string().is_empty());
            return false;
        }
    };
    let digest = head::DIGEST.get(dwords[0].into()) as usize;
    assert!(dwords[..dwords.len() - digest].ends_with(payload));
    assert!(Header::decode(&dwords[..dwords.len() - 1]).is_err(), "its end does not matter");
    assert_eq!(Header::decode(&encode(header, payload)), Ok((header, payload)));
    if let Header::Request(request) = header {
        check_request(request);
    }
    true
}

fn check_request(request: Request) {
    let (first, count) = (request.first_byte(), request.byte_count());
    assert!(first - request.address < 4 && (1..=4 * request.dwords.max(1)).contains(&count));
    if !request.is_posted() {
        let refusal = Header::Completion(request.completion(8, status::UNSUPPORTED));
        assert_eq!(Header::decode(&encode(refusal, &[])), Ok((refusal, &[][..])));
        // The request that a host would make for the same bytes spans the same doublewords.
        let same = Request::memory_read(first, count);
        assert_eq!((same.first_byte(), same.byte_count(), same.dwords), (first, count, request.dwords));
    }
}

fn encode(header: Header, payload: &[u32]) -> Vec<u32> {
    let mut dwords = Vec::new();
    match header {
        Header::Request(request) => request.encode(&mut dwords),
        Header::Completion(completion) => completion.encode(&mut dwords),
    }
    [&dwords, payload].concat()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (read, write) = (Request::memory_read(0x6_E76A, 150), Request::memory_write(1 << 40, 8));
    let headers = [
        (Header::Request(read), 0),
        (Header::Request(write), 2),
        (Header::Request(Request { kind: kind::COMPARE_SWAP, ..write }), 2),
        (Header::Request(Request { kind: kind::MESSAGE, ..Request::default() }), 0),
        (Header::Request(Request::config_write(0x0325, 0x106, 2)), 1),
        (Header::Completion(read.completion(8, status::ABORT)), 0),
        (Header::Completion(Completion { dwords: 3, ..read.completion(8, status::SUCCESS) }), 3),
    ];
    let tlps = headers.map(|(header, dwords)| encode(header, &vec![0x0102_0304; dwords]));
    tlps.iter().map(|tlp| tlp.iter().flat_map(|dword| dword.to_be_bytes()).collect()).collect()
}
