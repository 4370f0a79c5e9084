package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.rocecm.testkit.vectors.GoldenFrame;
import io.rocecm.tools.cli.Exit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
