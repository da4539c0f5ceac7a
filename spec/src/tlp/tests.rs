use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TRANSACTION: Transaction =
    Transaction { requester: 0xA500, tag: 0x213, class: 5, attributes: 2 };

fn encoded(request: Request, bytes: &[u8]) -> Vec<u32> {
    let mut dwords = Vec::new();
    Request { transaction: TRANSACTION, ..request }.encode(&mut dwords);
    push_payload(&mut dwords, request.first_byte(), bytes);
    dwords
}

// The expected doublewords in the next two tests are what cocotbext-pcie's `Tlp.pack` gives.
#[test]
fn requests_match_an_outside_encoder() {
    let read = Request::memory_read;
    assert_eq!(encoded(read(0x6_E76A, 150), &[]), [0x00D0_2026, 0xA500_13FC, 0x0006_E768]);
    assert_eq!(encoded(read(0x1000, 4096), &[]), [0x00D0_2000, 0xA500_13FF, 0x0000_1000]);
    assert_eq!(
        encoded(Request::memory_write(0x12_3456_7803, 3), &[1, 2, 3]),
        [0x60D0_2002, 0xA500_1338, 0x0000_0012, 0x3456_7800, 0x0000_0001, 0x0203_0000]
    );
    assert_eq!(
        encoded(Request::config_write(0x0325, 0x106, 2), &[0xAA, 0xBB]),
        [0x44D0_2001, 0xA500_130C, 0x0325_0104, 0x0000_AABB]
    );
}

#[test]
fn a_message_without_data_has_a_byte_count_whatever_its_code() {
    for code in 0..=0xFF {
        let Ok((Header::Request(message), _)) = Header::decode(&[0x3000_0000, code, 0, 0]) else {
            panic!("it is a message");
        };
        assert!((1..=4).contains(&message.byte_count()));
    }
}

#[test]
fn completions_match_an_outside_encoder() {
    let read = Request { transaction: TRANSACTION, ..Request::memory_read(0x6_E76A, 150) };
    let poisoned = Completion { dwords: 2, poisoned: true, ..read.completion(8, status::SUCCESS) };
    let cases = [
        (poisoned, [0x4AD0_6002, 0x0008_0096, 0xA500_136A]),
        (read.completion(8, status::ABORT), [0x0AD0_2000, 0x0008_8096, 0xA500_136A]),
    ];
    for (completion, expected) in cases {
        let mut dwords = Vec::new();
        completion.encode(&mut dwords);
        assert_eq!(dwords, expected);
        dwords.resize(3 + completion.dwords, 0);
        assert_eq!(Header::decode(&dwords).unwrap().0, Header::Completion(completion));
    }
}

#[test]
fn a_read_of_nothing_counts_one_byte() {
    let read = Request::memory_read(0x44, 0);
    assert_eq!((read.dwords, read.first_enables, read.last_enables), (1, 0, 0));
    let answer = read.completion(0, status::SUCCESS);
    assert_eq!((answer.byte_count, answer.lower_address), (1, 0x44));
}

#[test]
fn malformed_tlps_are_named() {
    let error = |dwords: &[u32]| Header::decode(dwords).unwrap_err();
    assert_eq!(error(&[0x0000_0001, 0xF]), Malformed::ShortHeader);
    assert_eq!(error(&[0x2000_0001, 0xF, 1]), Malformed::ShortHeader);
    assert_eq!(error(&[0x2000_0001, 0xF, 0, 0x1000]), Malformed::NeedlessLongHeader);
    assert_eq!(error(&[0x9000_0000, 0, 0, 0]), Malformed::Prefix);
    assert_eq!(error(&[0x4000_0002, 0xFF, 0, 7]), Malformed::Length { stated: 2, carried: 1 });
}

#[test]
fn beats_hold_the_first_doubleword_low() {
    assert_eq!(Beat::first_of(&[1, 2, 3]), Beat { data: 2 << 32 | 1, keep: 0xFF, last: false });
    assert_eq!(Beat::first_of(&[3]), Beat { data: 3, keep: 0x0F, last: true });
    assert!(Beat::first_of(&[3]).dwords().eq([3]));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_write_decodes_to_its_own_bytes(
        address in prop_oneof![0..1u64 << 32, 0..1u64 << 63],
        bytes in prop::collection::vec(any::<u8>(), 1..40),
    ) {
        let dwords = encoded(Request::memory_write(address, bytes.len()), &bytes);
        let Ok((Header::Request(write), payload)) = Header::decode(&dwords) else {
            return Err(TestCaseError::fail("not a request"));
        };
        prop_assert_eq!(write.transaction, TRANSACTION);
        prop_assert_eq!((write.first_byte(), write.byte_count()), (address, bytes.len()));
        let carried = payload.iter().flat_map(|dword| dword.to_be_bytes());
        prop_assert!(carried.skip(address as usize % 4).take(bytes.len()).eq(bytes));
    }
}
