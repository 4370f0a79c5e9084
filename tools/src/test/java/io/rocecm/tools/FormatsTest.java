package io.rocecm.tools;

import static io.rocecm.tools.SocketClient.JSON;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Today's commands against the samples in {@code testdata/formats}, which never change. */
@Timeout(60)
class FormatsTest {
    private static final Path SAMPLES = Docs.ROOT.resolve("testdata/formats");

    @RegisterExtension
    final Served served = new Served();

    @Test
    void theDaemonSpeaksAsInItsSample() throws Exception {
        served.start("");
        SocketClient client = served.client();
        List<JsonNode> unread = new ArrayList<>(List.of(client.greeting));

        for (String line : Docs.read(SAMPLES.resolve("daemon-1.txt"))
                .replace("HOST", served.host)
                .lines()
                .toList()) {
            if (line.startsWith("> ")) {
                client.write(line.substring(2) + "\n");
            } else if (line.startsWith("< ")) {
                JsonNode sample = JSON.readTree(line.substring(2));
                JsonNode said = takeCounterpart(sample, unread, client);
                assertThat(holds(said, sample)).as("%s for %s", said, sample).isTrue();
            }
        }
    }

    /** The next reply, or the next event of the sample's connection. */
    private static JsonNode takeCounterpart(JsonNode sample, List<JsonNode> unread, SocketClient client)
            throws IOException {
        for (int i = 0; ; i++) {
            if (i == unread.size()) {
                unread.add(client.read());
            }
            JsonNode said = unread.get(i);
            if (sample.has("ok")
                    ? said.has("ok")
                    : !said.has("ok") && said.path("connection").equals(sample.path("connection"))) {
                return unread.remove(i);
            }
        }
    }

    private static boolean holds(JsonNode actual, JsonNode sample) {
        if (sample.isObject()) {
            return sample.properties().stream().allMatch(field -> holds(actual.path(field.getKey()), field.getValue()));
        }
        if (sample.isArray()) {
            return actual.isArray()
                    && IntStream.range(0, sample.size()).allMatch(i -> holds(actual.path(i), sample.get(i)));
        }
        return sample.asText().equals("?") ? !actual.isMissingNode() : actual.equals(sample);
    }

    @Test
    void theDaemonAdoptsWhatItsSampleJournalHolds() throws Exception {
        FileDevice device = FileDevice.in(served.folder);
        Path journal = served.folder.resolve("journal");
        String options = device.options() + " --keep-on-exit --state " + journal;
        // A journal begins with the path of its device, so that part is today's.
        served.start(options).interrupt();
        Files.write(journal, connectionsOf(SAMPLES.resolve("journal-1-serve.journal")), StandardOpenOption.APPEND);
        restore(device, SAMPLES.resolve("journal-1-serve.registers"));

        served.start(options);
        SocketClient client = served.client();

        assertThat(client.ok("name", "'name':'caméra'").get("adopted").asInt()).isOne();
        JsonNode adopted = client.next("adopted");
        assertThat(List.of("local", "localQpn", "remoteQpn", "mtu"))
                .map(field -> adopted.get(field).asText())
                .containsExactly("127.63.2.1:7471", "5", "77", "512");
        client.ok("disconnect", SocketClient.about(adopted));
        assertThat(client.next("stop").get("localQpn").asInt()).isEqualTo(5);
    }

    /** All but the first line and the first record, which has two bytes of length and four of checksum. */
    private static byte[] connectionsOf(Path journal) throws IOException {
        byte[] bytes = Files.readAllBytes(journal);
        int first = "rocecm journal 1\n".length();
        return Arrays.copyOfRange(bytes, first + 2 + ByteBuffer.wrap(bytes).getShort(first) + 4, bytes.length);
    }

    private static void restore(FileDevice device, Path sample) throws IOException {
        ByteBuffer registers =
                ByteBuffer.allocate((int) Files.size(device.registers())).order(ByteOrder.LITTLE_ENDIAN);
        for (String line : Files.readAllLines(sample)) {
            String[] words = line.split(": ");
            registers.putInt(Integer.parseInt(words[0], 16), Integer.parseUnsignedInt(words[1], 16));
        }
        Files.write(device.registers(), registers.array());
    }

    @ParameterizedTest
    @ValueSource(strings = {"req-ipv4.hex", "req-ipv4.64.beats", "bad-class.hex", "vectors.json"})
    void vectorsAreWrittenAsInTheirSample(String name) throws IOException {
        Path sample = SAMPLES.resolve("vectors-1").resolve(name);
        Path written = served.folder.resolve(name);

        Invocation.run("vectors", served.folder.toString(), "--beats", "64");

        if (name.endsWith(".json")) {
            assertThat(holds(JSON.readTree(written.toFile()), JSON.readTree(sample.toFile())))
                    .isTrue();
        } else {
            assertThat(written).hasSameTextualContentAs(sample);
        }
    }

    @Test
    void aSampleVectorIsDecoded() {
        assertThat(Invocation.run(
                                "decode",
                                SAMPLES.resolve("vectors-1/req-ipv4.hex").toString())
                        .out())
                .singleElement()
                .asString()
                .contains("REQ");
    }
}
