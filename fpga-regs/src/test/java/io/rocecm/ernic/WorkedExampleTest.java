package io.rocecm.ernic;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.MacAddress;
import io.rocecm.api.QueuePair;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Literal offsets and values, so that a mistake in the register tables cannot hide. */
class WorkedExampleTest {
    private static final ErnicOptions RINGS = ErnicOptions.builder()
            .receiveQueue(0x1000_0000)
            .sendQueue(0x1000_8000)
            .completionQueue(0x1000_A000)
            .doorbells(0x1000_B004, 0x1000_C004)
            .build();

    @Test
    void v1() throws IOException {
        assertThat(program(Generation.V1, "192.168.1.20", Bench.AGREED)).isEqualTo(lines("""
                20308=10000000 20310=10008000 20318=1000a000 20320=1000b004 20328=1000c004 2033c=00400080
                20304=ffff4000 20350=22334455 20354=00000211 20348=00000123 20360=c0a80114 20340=00123456
                20344=04abcdee 2034c=00103f0d 203b0=00000001 20300=0002023d"""));
    }

    @Test
    void v3() throws IOException {
        assertThat(program(Generation.V3, "192.168.1.20", Bench.AGREED)).isEqualTo(lines("""
                20308=10000000 203c0=00000000 20310=10008000 203c8=00000000 20318=1000a000 203d0=00000000
                20320=1000b004 20324=00000000 20328=1000c004 2032c=00000000 2033c=00400080
                20304=ffff4000 20350=22334455 20354=00000211 20348=00000123 20360=c0a80114 20340=00123456
                20344=02abcdee 2034c=00103f0d 203b0=00000001 20300=0002023d"""));
    }

    @Test
    void v4() throws IOException {
        assertThat(program(Generation.V4, "192.168.1.20", Bench.AGREED)).isEqualTo(lines("""
                180108=10000000 1801c0=00000000 180110=10008000 1801c8=00000000 180118=1000a000 1801d0=00000000
                180120=1000b004 180124=00000000 180128=1000c004 18012c=00000000 18013c=00400080
                180104=ffff4000 180150=22334455 180154=00000211 180148=00000123 180160=c0a80114 180140=00123456
                180144=02abcdee 18014c=00103f0d 1801b0=00000001 180100=0002023d"""));
    }

    @Test
    void ipv6Peer() throws IOException {
        assertThat(program(Generation.V3, "2001:db8:a:b:c:d:e:f", Bench.AGREED))
                .containsSequence(lines("20360=000e000f 20364=000c000d 20368=000a000b 2036c=20010db8"))
                .endsWith("20300=000202bd");
    }

    @ParameterizedTest
    @CsvSource({"V1, 20344=04ffffff", "V3, 20344=02ffffff", "V4, 180144=02ffffff"})
    void psnZeroLeavesTheOpcodeAlone(Generation generation, String write) throws IOException {
        QueuePair agreed = new QueuePair(2, 0x123, 0x123456, 0, 1024, 16, 16, 7, 7, 13, 0);
        assertThat(program(generation, "192.168.1.20", agreed)).contains(write);
    }

    @ParameterizedTest
    @CsvSource({
        "V1, 30, 200a8=10001000 20068=01000040 200b8=01000040 20090=00000040 20038=00800080 20048=00400100"
                + " 20058=02000020 20080=00000040 20180=000000fa 20010=35010203 20014=0000000a 20070=c0a8010a"
                + " 20000=12b71e21 20200=00020415",
        "V3, 255, 200a8=10000400 20068=01000040 200b8=01000040 20180=000000ff 20004=000a0000 20010=35010203"
                + " 20014=0000000a 20070=c0a8010a 20000=8cd1ff21 20200=00020439",
        "V4, 2047, 1000a8=10000400 100068=01000040 100090=000007ff 100180=000000ff 100010=35010203"
                + " 100070=c0a8010a 100000=008cd121 100044=000007ff 180000=00020439"
    })
    void bringUp(Generation generation, int lastQpn, String expected) throws IOException {
        Bench bench = new Bench(generation);
        bench.open(bench.withDma()
                .qpns(2, lastQpn)
                .mac(MacAddress.parse("00:0a:35:01:02:03"))
                .address(Bench.ip("192.168.1.10")));
        assertThat(bench.writes()).containsSubsequence(lines(expected));
    }

    @Test
    void teardown() throws IOException {
        Bench bench = new Bench(Generation.V3);
        bench.open(bench.withDma());
        var queuePair = bench.connect(RINGS);
        bench.window.write(0x20388, 0x600);
        bench.trace.clear();
        assertThat(queuePair.stop()).isCompleted();
        assertThat(bench.writes()).isEqualTo(lines("""
                20004=000a0001 20300=0002023c 20338=00000000 20330=00000000 20334=00000000 2039c=00000000
                2038c=00000000 20340=00000000 20344=00000000 20384=00000000 20300=0002027c 20308=10000000
                203c0=00000000 20004=000a0000 20300=0002023c"""));
    }

    @Test
    void aWriteIsOneReadableLine() throws IOException {
        Bench bench = new Bench(Generation.V3);
        bench.open(bench.withDma());
        bench.connect(RINGS);
        assertThat(bench.trace.get(bench.trace.size() - 1))
                .hasToString("QP 2    QPCONF            @0x020300 = 0x0002023d  enable rqInterrupt cqInterrupt"
                        + " handshakeOff writeCqes mtu=2(1024B) rqSlot=2(512B)");
    }

    private static List<String> program(Generation generation, String peer, QueuePair agreed) throws IOException {
        Bench bench = new Bench(generation);
        var route = Bench.route(peer.contains(":") ? "2001:db8::1" : "192.168.1.10", peer);
        bench.open(bench.withDma().mac(route.localMac()).address(route.local()));
        bench.trace.clear();
        assertThat(bench.reserve(RINGS).prepare(agreed, route)).isCompleted();
        return bench.writes();
    }

    private static List<String> lines(String text) {
        return List.of(text.split("\\s+"));
    }
}
