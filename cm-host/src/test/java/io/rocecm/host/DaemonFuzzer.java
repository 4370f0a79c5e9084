package io.rocecm.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rocecm.host.json.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Jazzer's target: each line from a client gets one reply in JSON, and a client that leaves takes its connections along.
 * At a blank line the peer connects and a second passes. The input's length chooses the device.
 */
public final class DaemonFuzzer {
    static final String SERVER = """
            {"op":"name","id":1,"name":"camera"}
            {"op":"listen","id":2,"address":"192.0.2.1:7471","backlog":2}

            {"op":"accept","id":3,"connection":1,"privateData":"cafe","qpn":5,"steps":true,"stepTimeout":2.5}
            {"op":"prepared","id":4,"connection":1}

            {"op":"reject","id":5,"connection":2,"privateData":"0bad"}
            {"op":"status","id":6,"all":true}
            {"op":"unlisten","id":7,"address":"192.0.2.1:7471"}
            """;
    static final String CLIENT = """
            {"op":"connect","id":1,"address":"192.0.2.2:7471","from":"192.0.2.1","maxReadsOut":4,"maxReadsIn":0,\
            "retryCount":3,"rnrRetryCount":7,"mtu":512,"trafficClass":104,"cmRetries":2,"ackTimeout":0.1,\
            "responseTimeout":1,"timeout":30}
            {"op":"connect","id":2,"address":"[2001:db8::2]:0x0000000001061d2f"}
            """;
    private static final String RINGS = """
            {"op":"connect","id":1,"address":"192.0.2.2:7471","steps":true,"sendDepth":16,"receiveDepth":16,"slotBytes":256,\
            "protectionDomain":2,"hardwareHandshake":true,"rnrTimer":1,"receiveQueue":"0x1000","sendQueue":8192,\
            "completionQueue":12288,"receiveDoorbell":64,"completionDoorbell":72}
            {"op":"prepared","id":2,"connection":1,"error":"no buffers"}
            """;
    private static final String ENDING = """
            {"op":"disconnect","id":8,"connection":1,"all":false}
            {"op":"stopped","id":9,"connection":1}
            """;

    private DaemonFuzzer() {}

    /** Seeds the corpus with every op and field, for each device. */
    public static void fuzzerInitialize() throws IOException {
        // So that no name could be looked up on a network, should one get through.
        System.setProperty("jdk.net.hosts.file", "/dev/null");
        for (String dialogue : List.of(SERVER, CLIENT, RINGS)) {
            Fuzzing.seed((dialogue + ENDING).getBytes(ISO_8859_1));
            Fuzzing.seed((" " + dialogue + ENDING).getBytes(ISO_8859_1));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        DeviceChoice.Builtin device = input.length % 2 == 0 ? DeviceChoice.Builtin.NONE : DeviceChoice.Builtin.MODEL;
        Fuzzing.withoutFaults(() -> {
            try (SimulatedDaemon daemon = new SimulatedDaemon(Fuzzing.SOCKET, device, null)) {
                play(new String(input, ISO_8859_1), daemon);
                daemon.leave();
                daemon.loop.runFor(Duration.ofHours(1));
                if (!daemon.peer.connections().isEmpty()) {
                    throw new AssertionError("a connection has outlived its client");
                }
            }
        });
    }

    static void play(String dialogue, SimulatedDaemon daemon) throws IOException {
        for (String line : dialogue.split("\n")) {
            if (line.isBlank()) {
                daemon.peer.connect(SimulatedDaemon.OURS);
                daemon.loop.runFor(Duration.ofSeconds(1));
                continue;
            }
            for (String said : daemon.ask(line)) {
                Json.readObject(said.getBytes(ISO_8859_1), 0, said.length());
            }
        }
    }
}
