package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.rocecm.testkit.vectors.GoldenFrame;
import io.rocecm.tools.cli.Exit;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorsTest {
    @TempDir
    Path directory;

    private int export(String... options) {
        String[] line = Stream.concat(Stream.of("vectors", directory.toString()), Stream.of(options))
                .toArray(String[]::new);
        return Invocation.run(line).status();
    }

    private byte[] hex(String name) throws IOException {
        return HexFormat.of()
                .parseHex(Files.readString(directory.resolve(name + ".hex")).replaceAll("//.*|@0|\\s", ""));
    }

    @Test
    void allThreeFormatsHoldTheSameFrames() throws IOException {
        assertThat(export()).isZero();

        List<String> inJson = new ArrayList<>();
        try (JsonParser json =
                new JsonFactory().createParser(directory.resolve("vectors.json").toFile())) {
            while (json.nextToken() != null) {
                if (json.currentToken().isScalarValue() && json.currentName().equals("bytes")) {
                    inJson.add(json.getText());
                }
            }
        }
        List<String> wanted = new ArrayList<>();
        for (GoldenFrame frame : GoldenFrame.all()) {
            assertThat(hex(frame.name())).isEqualTo(frame.bytes(true, true));
            wanted.add(HexFormat.of().formatHex(frame.bytes(true, true)));
        }
        assertThat(inJson).isEqualTo(wanted);
        assertThat(HexFormat.of().formatHex(Files.readAllBytes(directory.resolve("vectors.pcap"))))
                .containsSubsequence(wanted);
        assertThat(Files.readString(directory.resolve("vectors.json")))
                .startsWith("{\"format\":\"rocecm-vectors\",\"version\":1,\"ethernet\":true,\"icrc\":true,")
                .contains("\"localQpn\":66051", "\"serviceId\":\"0000000001061d2f\"", "\"drop\":\"bad-queue-key\"");
    }

    @Test
    void theEthernetHeaderAndTheIcrcCanBeLeftOut() throws IOException {
        assertThat(export("--no-ethernet", "--no-icrc")).isZero();

        assertThat(hex("req-vlan")).hasSize(304).startsWith(0x45).isEqualTo(hex("req-ipv4"));
        assertThat(Files.readString(directory.resolve("vectors.json"))).doesNotContain("\"Ethernet\"", "bad-icrc");
    }

    /** Users' testbenches read these files. A change here needs a new format version. */
    @Test
    void version1KeepsItsForm() throws IOException {
        assertThat(export("--no-icrc")).isZero();

        assertThat(Files.readString(directory.resolve("bad-class.hex"))).startsWith("""
                // rocecm-vectors 1 318 bad-class
                // bad-class: The management class is 8
                // From the Ethernet header, without the ICRC
                @0
                02 00 00 00 00 02 02 00 00 00 00 01 08 00 45 00
                """);
        assertThat(Files.readString(directory.resolve("vectors.json")))
                .contains(
                        "\"frame\":1,\"valid\":true,\"expectedIcrc\":\"9d235421\",\"length\":318,\"bytes\":\"0200",
                        "\"fields\":{\"Ethernet\":{\"destination\":\"020000000002\",");
    }

    @Test
    void dataPacketsJoinAnEarlierExportAndChangeNoneOfItsFiles() throws IOException {
        assertThat(export()).isZero();
        assertThat(directory.resolve("ack.hex")).doesNotExist();
        assertThat(export("--suite", "all", "--beats", "64")).isZero();

        for (GoldenFrame frame : GoldenFrame.data()) {
            assertThat(hex(frame.name())).isEqualTo(frame.bytes(true, true));
        }
        assertThat(Files.readString(directory.resolve("data-vectors.json")))
                .contains("\"AETH\":{\"syndrome\":96,", "{\"IMMEDIATE\":\"11223344\"},\"payload\":\"010203")
                .doesNotContain("req-ipv4");
        assertThat(Files.readAllLines(directory.resolve("req-ipv4.64.beats")))
                .startsWith("// rocecm-beats 1 41 valid")
                .containsSequence("@0", "0ff_0002020000000002")
                .endsWith("103_0000000000002154");
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 16, 24, 32, 56, 512, 8192})
    void beatsOfAnyWidthHoldTheFrame(int bits) throws IOException {
        assertThat(export("--suite", "data", "--no-ethernet", "--beats", "" + bits))
                .isZero();

        for (GoldenFrame frame : GoldenFrame.data()) {
            List<String> lines = Files.readAllLines(directory.resolve(frame.name() + "." + bits + ".beats"));
            ByteArrayOutputStream kept = new ByteArrayOutputStream();
            for (int line = 4; line < lines.size(); line++) {
                BigInteger word = new BigInteger(lines.get(line).replace("_", ""), 16);
                assertThat(word.shiftRight(bits + bits / 8)).isEqualTo(line == lines.size() - 1 ? 1 : 0);
                IntStream.range(0, bits / 8)
                        .filter(lane -> word.testBit(bits + lane))
                        .forEach(lane -> kept.write(word.shiftRight(8 * lane).intValue()));
            }
            assertThat(kept.toByteArray()).isEqualTo(frame.bytes(false, true));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-8", "12", "8200"})
    void aWidthThatNoBusHasWritesNothing(String bits) {
        assertThat(export("--beats", bits)).isEqualTo(Exit.UNUSABLE);
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void theSameExportCanBeRepeatedButNothingElseIsReplacedUnasked() throws IOException {
        assertThat(export()).isZero();
        assertThat(export()).isZero();
        Path edited = Files.writeString(directory.resolve("rtu-ipv4.hex"), "mine");
        Files.delete(directory.resolve("vectors.json"));

        assertThat(export()).isEqualTo(Exit.UNUSABLE);
        assertThat(edited).hasContent("mine");
        assertThat(directory.resolve("vectors.json")).doesNotExist();

        assertThat(export("--force")).isZero();
        assertThat(hex("rtu-ipv4")).hasSize(322);
    }
}
