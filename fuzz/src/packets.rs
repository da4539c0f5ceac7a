//! A cable's words, as a trace decodes them. Each nine bytes are a word's flags and its data.

use scivia_spec::crc::{self, Check};
use scivia_spec::packet::{Decoded, Decoder, INIT_ID, Packet, SYNC, Word, command, flags, header};
use scivia_spec::steward::Errand;

/// The bits of a first word that no field has.
const UNUSED: u64 = 0xF << 44;

pub fn check(bytes: &[u8]) -> bool {
    let word = |&[flag, ref data @ ..]: &[u8; 9]| Word { data: u64::from_be_bytes(*data), flag: flag & 0xF };
    let (mut decoder, mut pending, mut is_sound) = (Decoder::default(), Vec::new(), true);
    for word in bytes.as_chunks().0.iter().map(word) {
        pending.push(word);
        if let Some(decoded) = decoder.push(word) {
            assert!(!decoded.to_string().contains('\n'), "a trace has one line for each packet");
            is_sound &= accounts_for(&decoded, &pending);
            pending.clear();
        }
    }

    // One idle ends whatever was under way.
    let sound = Packet { command: command::NWRITE16, data: vec![7; 16], ..Packet::default() };
    decoder.push(Word::idle(0));
    let after = Vec::from_iter(Word::frame(&sound.encode()).filter_map(|word| decoder.push(word)));
    assert_eq!(after, [Decoded::Send(sound, Check::Good)]);
    is_sound && pending.is_empty()
}

/// Checks that these are the words of what was decoded, and says whether that is sound.
fn accounts_for(decoded: &Decoded, words: &[Word]) -> bool {
    let data = Vec::from_iter(words.iter().map(|word| word.data));
    let is_framed = Word::frame(&data).eq(words.iter().copied());
    let (mut encoded, check) = match decoded {
        Decoded::Send(packet, check) => (packet.encode(), *check),
        Decoded::Echo(echo, check) => (vec![echo.encode()], *check),
        Decoded::Init(init, _) => {
            assert!(is_framed && data == init);
            return true;
        }
        Decoded::Idle(fields) => {
            assert_eq!(words, [Word::idle(*fields)]);
            return true;
        }
        Decoded::Sync => {
            assert_eq!(words.len(), 2);
            return true;
        }
        Decoded::Damaged(count) => {
            assert_eq!(*count, words.len());
            let is_for_a_node = Packet::decode(&data).is_some_and(|packet| packet.target < 0xFFF0);
            assert!(!(is_framed && is_for_a_node), "the two decoders disagree");
            return false;
        }
        other => panic!("nothing checks {other:?}"),
    };
    let last = encoded.len() - 1;
    let difference = (encoded[last] ^ data[data.len() - 1]) & 0xFFFF;
    encoded[0] |= data[0] & UNUSED;
    encoded[last] ^= difference;
    assert!(is_framed && encoded == data, "it encodes as {encoded:x?}");
    assert_eq!((check == Check::Good, check == Check::Stomped), (difference == 0, difference == crc::STOMP));
    check == Check::Good
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut errand = Errand::new(7);
    errand.carry(1).hop(1, 2).write(0x604, 9).read(0x600);
    let steps = Vec::from_iter(errand.encode().into_iter().flatten().flat_map(u32::to_be_bytes));
    let offset = steps[..6].iter().fold(0, |high, &byte| high << 8 | u64::from(byte));

    let assigned = (0..=header::COMMAND.max()).filter(|&code| command::data_bytes(code).is_some());
    let packets = assigned.map(|command| match command {
        command::ERRAND64 => Packet { command, offset, data: steps[6..].into(), ..Packet::default() },
        _ => Packet { command, extended: (command % 5 == 0).then_some([1; 16]), ..Packet::default() },
    });
    let mut cables = Vec::from_iter(packets.map(|packet| {
        let words = [packet.encode(), vec![packet.echo().encode()]];
        Vec::from_iter(words.iter().flat_map(|words| Word::frame(words)).chain([Word::idle(0x24)]))
    }));
    cables.push(Word::frame(&[header::TARGET.put(INIT_ID), 0]).collect());
    cables.push(vec![Word { data: SYNC, flag: flags::SYNC as u8 }, Word::default()]);
    let bytes = |word: &Word| [&[word.flag][..], &word.data.to_be_bytes()].concat();
    cables.iter().map(|words| words.iter().flat_map(bytes).collect()).collect()
}
