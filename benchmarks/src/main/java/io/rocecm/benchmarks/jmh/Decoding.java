package io.rocecm.benchmarks.jmh;

import io.rocecm.capture.file.CaptureReader;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Frame;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;
import org.pcap4j.packet.EthernetPacket;
import org.pcap4j.packet.IllegalRawDataException;
import org.pcap4j.packet.UdpPacket;

/** A REQ that Linux sent, read by our codec and by pcap4j. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Decoding {
    private static final int CM_FRAME_BYTES = 322;

    private byte[] bytes = {};

    @Setup
    public void readReq() throws IOException {
        Path sample = Path.of(System.getProperty("rocecm.root"), "testdata/linux/roce-accept-ipv4.pcap");
        try (CaptureReader reader = CaptureReader.open(sample)) {
            while (bytes.length != CM_FRAME_BYTES && reader.next()) {
                bytes = reader.frame().toByteArray();
            }
        }
    }

    @Benchmark
    public void rocecm(Blackhole sink) {
        Frame frame = Frame.decodeEthernet(bytes).orElseThrow();
        if (!frame.hasValidIcrc()) {
            throw new IllegalStateException("the sample's ICRC is wrong");
        }
        Req req = (Req) frame.mad().orElseThrow().message();
        sink.consume(frame);
        sink.consume(req.localCommId());
    }

    @Benchmark
    public void pcap4j(Blackhole sink) throws IllegalRawDataException {
        EthernetPacket frame = EthernetPacket.newPacket(bytes, 0, bytes.length);
        sink.consume(frame);
        sink.consume(frame.get(UdpPacket.class).getHeader().getDstPort().valueAsInt());
    }
}
