package io.rocecm.tools;

import static io.rocecm.tools.Invocation.freshLoopback;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Endpoint;
import io.rocecm.api.ServiceAddress;
import io.rocecm.ernic.DataPath;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.MemoryRegion;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.ernic.model.internal.SendLengths;
import io.rocecm.tools.Invocation.Result;
import io.rocecm.tools.cli.Exit;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code listen --region --echo}, with the library as its client. */
class DataPeerTest {
    private final String address = freshLoopback() + ":7471";
    private final ErnicModel model =
            ErnicModel.builder(Generation.V3).anyLength(true).build();
    private Endpoint client;

    @BeforeEach
    void open() throws Exception {
        Ernic device = Ernic.builder(model.registers()).dma(model.dma()).open();
        client = RoceEndpoint.builder(model.share(UdpTransport.open()))
                .device(device)
                .open();
    }

    @AfterEach
    void close() {
        client.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--send-depth 2 --receive-depth 2 --rnr-timer 1 --mtu 4096"})
    void eachSendComesBackAtItsOwnLength(String options) throws Exception {
        Invocation server = listen("--echo " + options);
        int[] lengths = {1, 16, 17, 1023, 1024, 1025, 4096, 3, 64, 65, 2, 2048};
        for (int round = 0; round < 2; round++) {
            try (var connection =
                    client.connect(ServiceAddress.parse(address), wideSlots()).get()) {
                DataPath data = DataPath.of(connection);
                Arrays.stream(lengths)
                        .forEach(length -> assertThat(data.send(bytes(length))).isNotCancelled());
                for (int i = 0; i < lengths.length; i++) {
                    assertThat(data.receive().get()).startsWith(bytes(lengths[i]));
                    assertThat(SendLengths.of(model)
                                    .receivedLength(connection.queuePair().localQpn(), i))
                            .hasValue(lengths[i]);
                }
            }
        }
        assertThat(server.interrupt().err()).isEmpty();
    }

    @Test
    void whatIsWrittenToThePrintedRegionReadsBack() throws Exception {
        Invocation server = listen("--region 8192 --any-length --protection-domain 5");
        assertThat(server.lines().get(0)).matches("region 0x\\p{XDigit}+:0x\\p{XDigit}+:8192");
        String[] region = server.lines().get(0).split("[ :]");
        long last = Long.decode(region[1]) + 8192 - 101;
        int key = Long.decode(region[2]).intValue();

        DataPath data = DataPath.of(
                client.connect(ServiceAddress.parse(address), wideSlots()).get());
        MemoryRegion ours = data.register(512, MemoryRegion.Access.LOCAL);
        ours.write(0, bytes(101));
        data.write(ours, 0, 101, last, key).get();
        data.read(ours, 256, 101, last, key).get();

        assertThat(ours.read(256, 101)).isEqualTo(bytes(101));
        assertThat(server.interrupt().err()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "--region 0, at least 1",
        "--region 2000000000, DMA memory",
        "--region 64 --device none, needs an ERNIC",
        "--region 64 --via iwarp, needs an ERNIC",
        "--region 64 --device /nonexistent, --dma",
        "--echo --device none, needs the model",
        "--echo --hardware-handshake, leave out",
        "--any-length --device none, needs the model"
    })
    void badUsageIsOneLine(String options, String why) {
        Result result = Invocation.run(("listen " + address + " " + options).split(" "));
        assertThat(result.status()).isEqualTo(Exit.UNUSABLE);
        assertThat(result.err()).hasLineCount(1).contains(why);
    }

    private Invocation listen(String options) throws InterruptedException {
        return Invocation.start(("listen " + address + " " + options).split(" +"))
                .awaitOutput("listening");
    }

    private static ConnectionOptions wideSlots() {
        return ConnectionOptions.builder()
                .from(ServiceAddress.parseHost(freshLoopback()))
                .deviceOptions(ErnicOptions.builder().slotBytes(4096).build())
                .build();
    }

    private static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }
}
