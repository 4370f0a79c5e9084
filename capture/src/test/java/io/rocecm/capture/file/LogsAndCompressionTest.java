package io.rocecm.capture.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.capture.analysis.Analyzer;
import io.rocecm.capture.analysis.Finding;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.packet.Frames;
import io.rocecm.codec.cm.Rtu;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogsAndCompressionTest {
    private static final byte[] FRAME =
            Frames.cm(Rtu.builder().localCommId(1).build()).build().toBytes();
    private static final String HEX = HexFormat.of().formatHex(FRAME);

    private static List<CapturedFrame> read(byte[] file, int beatBytes) throws IOException {
        List<CapturedFrame> frames = new ArrayList<>();
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(file), beatBytes)) {
            while (reader.next()) {
                frames.add(reader.frame().copy());
            }
        }
        return frames;
    }

    static List<String> prefixes() {
        return List.of(
                "[1200 ns] TX ",
                "# 1200 ns: tx ",
                "  1200.00ns INFO     cocotb.tb.mac   Sent frame: ",
                "[1200] ",
                "                1200: ",
                "UVM_INFO mon.sv(12) @ 1200: env.mon [MON] data=",
                "tb.vhd:12:5:@1200ns:(report note): ",
                "t=1200 RX 0x",
                "1.2 us dead face ",
                "1200,TX,",
                "1200000 ps ");
    }

    @ParameterizedTest
    @MethodSource("prefixes")
    void simulatorsPrefixes(String prefix) throws IOException {
        List<CapturedFrame> frames =
                read((prefix + HEX + "\nreset done\n" + prefix + HEX + "\n").getBytes(StandardCharsets.UTF_8), 1);

        assertThat(frames).extracting(CapturedFrame::toByteArray).containsExactly(FRAME, FRAME);
        assertThat(frames).extracting(CapturedFrame::timeNanos).containsOnly(1200L);
    }

    @ParameterizedTest
    @ValueSource(strings = {" (322 bytes)", " len=322", ", len=322 err=0 "})
    void remarksBehindAFrame(String remarks) throws IOException {
        assertThat(read(("[1200 ns] TX " + HEX + remarks + "\n").getBytes(StandardCharsets.UTF_8), 1))
                .extracting(CapturedFrame::toByteArray)
                .containsExactly(FRAME);
    }

    static String beatsOf(byte[] frame, int width, String prefix) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < frame.length; at += width) {
            text.append(prefix);
            for (int i = at + width - 1; i >= at; i--) {
                text.append(i < frame.length ? HexFormat.of().toHexDigits(frame[i]) : "00");
            }
            text.append('\n');
        }

        return text.toString();
    }

    @Test
    void linesOfWordsAreCounted() throws IOException {
        byte[] log = (HEX + "\nreset done\n// a comment\n" + HEX + "\nPASSED\n").getBytes(StandardCharsets.UTF_8);
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(log))) {
            assertThat(new Analyzer().analyze(reader).findings())
                    .filteredOn(finding -> finding.code() == FindingCode.SKIPPED_LINES)
                    .extracting(Finding::message)
                    .containsExactly("2 lines hold no frame, and were skipped. The first is line 2.");
        }
    }

    @ParameterizedTest
    @CsvSource({"4,''", "8,'[10 ns] tdata='", "64,''"})
    void beats(int width, String prefix) throws IOException {
        assertThat(read(beatsOf(FRAME, width, prefix).repeat(2).getBytes(StandardCharsets.UTF_8), width))
                .extracting(frame -> Arrays.copyOf(frame.toByteArray(), FRAME.length))
                .containsExactly(FRAME, FRAME);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zstd", "xz", "lz4-framed", "bzip2"})
    void twoCompressedMembers(String format) throws IOException {
        ByteArrayOutputStream member = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, member)) {
            out.write((HEX + "\n").getBytes(StandardCharsets.UTF_8));
        }

        assertThat(read(Frames.join(member.toByteArray(), member.toByteArray()), 1))
                .extracting(CapturedFrame::toByteArray)
                .containsExactly(FRAME, FRAME);
    }

    @Test
    void manyEmptyMembers() throws IOException {
        String empty = HexFormat.of().formatHex(CaptureReaderTest.gzip(new byte[0]));

        assertThat(read(
                        Frames.join(empty.repeat(15_000), CaptureReaderTest.gzip(HEX.getBytes(StandardCharsets.UTF_8))),
                        1))
                .hasSize(1);
    }
}
