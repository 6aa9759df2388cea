//! A raw printf buffer, as HIP's and as OpenCL's, from memory and from a stream.

#![no_main]

use std::sync::{Arc, LazyLock};

use hiprun_decoder::{Input, Reader, Table};
use hiprun_fuzz::read_batches;

/// The hashes are small so that the fuzzer finds them.
const HIP: [&str; 5] =
    ["0:0:1,plain\n", "0:0:2,%d %f\n", "0:0:3,%s|%s|%d", "0:0:4,%p %p %.3s", "0:0:5,%2$s %1$d"];
const OPENCL: [&str; 5] = [
    "1:0:plain\\n",
    "2:2:4:8:%d %f",
    "3:2:8:4:%s|%d",
    "4:2:16:8:%v4hlf %v2hhd",
    "5:3:8:8:4:%s%s%p",
];
static TABLES: LazyLock<[Arc<Table>; 2]> =
    LazyLock::new(|| [HIP, OPENCL].map(|entries| Table::parse(entries).into()));

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for table in TABLES.iter() {
        let count = |input| {
            Reader::raw(table.clone(), input).ok().map(|mut reader| read_batches(&mut reader))
        };
        assert_eq!(count(Input::bytes(data)), count(Input::stream(data)));
    }
});
