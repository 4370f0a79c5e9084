package io.rocecm.capture.analysis;

import static io.rocecm.capture.analysis.TcpScene.ACK;
import static io.rocecm.capture.analysis.TcpScene.reply;
import static io.rocecm.capture.analysis.TcpScene.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.PrivateData;
import io.rocecm.capture.analysis.TcpScene.Sent;
import io.rocecm.capture.decode.DecodedFrame;
import io.rocecm.iwarp.codec.FpduWriter;
import io.rocecm.iwarp.codec.Framing;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Segment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sound connections in untidy captures: none may be blamed. */
class TcpReassemblyTest {
    private static final int FPDUS = 12;

    private static MpaFrame asking(boolean crc, boolean markers) {
        return MpaFrame.request(markers, crc, TcpScene.terms(8, 4), PrivateData.of(new byte[40]));
    }

    private static MpaFrame answering(MpaFrame request) {
        return request.reply(request.markers(), request.crc(), TcpScene.terms(2, 4), PrivateData.EMPTY);
    }

    private static byte[] send(FpduWriter writer, int msn, Random random) {
        byte[] payload = new byte[random.nextInt(700)];
        random.nextBytes(payload);
        return writer.write(Segment.send(payload).withMsn(msn));
    }

    /** An FPDU to a segment, from each end in turn. The first is frame 6. */
    private static TcpScene pingPong(boolean crc, boolean markers) {
        Random random = new Random(1);
        MpaFrame request = asking(crc, markers);
        TcpScene scene = new TcpScene().connect(request, answering(request));
        FpduWriter client = new FpduWriter(new Framing(crc, markers));
        FpduWriter server = new FpduWriter(new Framing(crc, markers));
        for (int msn = 1; msn <= FPDUS; msn++) {
            scene.client(send(client, msn, random)).server(send(server, msn, random));
        }
        return scene.close();
    }

    /** Cuts the bytes anywhere, with overlaps and repeats, and shuffles the pieces. */
    private static void scatter(TcpScene scene, byte[] bytes, int longest, Random random) {
        int first = scene.frames.size();
        int start = scene.clientNext;
        for (int done = 0; done < bytes.length; ) {
            int from = random.nextInt(4) == 0 ? Math.max(done - random.nextInt(longest), 0) : done;
            done = Math.min(done + 1 + random.nextInt(longest), bytes.length);
            scene.clientNext = start + from;
            scene.client(Arrays.copyOfRange(bytes, from, done));
            if (random.nextInt(5) == 0) {
                scene.frames.add(scene.frames.get(scene.frames.size() - 1).later());
            }
        }
        Collections.shuffle(scene.frames.subList(first, scene.frames.size()), random);
    }

    private static TcpScene scattered(Random random, boolean damaged) {
        Framing framing = new Framing(damaged || random.nextBoolean(), random.nextBoolean());
        MpaFrame request = asking(framing.crc(), framing.markers());
        FpduWriter writer = new FpduWriter(framing);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        for (int msn = 1; msn <= FPDUS; msn++) {
            byte[] fpdu = send(writer, msn, random);
            if (damaged && msn == 5) {
                fpdu[fpdu.length - 1]++;
            }
            stream.writeBytes(fpdu);
        }
        TcpScene scene = new TcpScene().open();
        scatter(scene, request.toBytes(), 12, random);
        scene.server(answering(request).toBytes());
        scatter(scene, stream.toByteArray(), 600, random);
        return scene.close();
    }

    @Test
    void anySegmentationAndOrderGivesTheSameFpdus() throws IOException {
        for (int seed = 0; seed < 60; seed++) {
            boolean damaged = seed % 3 == 0;
            TcpScene scene = scattered(new Random(seed), damaged);

            assertThat(Scene.problems(scene.analyze()))
                    .as("seed %d", seed)
                    .hasToString(damaged ? "[error bad-crc]" : "[]");
            assertThat(scene.connections)
                    .extracting(connection -> connection.outcome() + " " + connection.dataPackets())
                    .containsExactly("CLOSED " + FPDUS);
            assertThat(scene.decode().stream().flatMap(frame -> frame.layers().stream()))
                    .filteredOn(layer -> layer.name().startsWith("FPDU"))
                    .hasSize(damaged ? FPDUS - 1 : FPDUS);
        }
    }

    @Test
    void framesThatTheCaptureMissedAreNeverAFault() throws IOException {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            TcpScene scene =
                    seed % 2 == 0 ? scattered(random, false) : pingPong(random.nextBoolean(), random.nextBoolean());
            scene.frames.removeIf(frame -> random.nextInt(6) == 0);

            assertThat(Scene.problems(scene.analyze())).as("seed %d", seed).isSubsetOf("error no-rdma-traffic");
        }
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void readingResumesBehindAHole(boolean crc, boolean markers) throws IOException {
        TcpScene scene = pingPong(crc, markers);
        scene.frames.remove(9);

        assertThat(scene.result()).isEqualTo("[closed] [note missed-frames]");
        assertThat(scene.connections.get(0).dataPackets()).isEqualTo(2 * FPDUS - 1);
        assertThat(scene.decode())
                .flatExtracting(DecodedFrame::notes)
                .singleElement()
                .asString()
                .startsWith("after a gap of");
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void oneDirectionIsRead(boolean client, boolean markers) throws IOException {
        TcpScene scene = pingPong(true, markers);
        scene.frames.removeIf(frame -> frame.fromClient() != client);

        assertThat(scene.result()).isEqualTo("[closed] [note one-direction]");
        assertThat(scene.connections.get(0).dataPackets()).isEqualTo(FPDUS);
        scene.frames.subList(5, scene.frames.size()).clear();
        assertThat(scene.result()).isEqualTo("[incomplete] [note one-direction]");
    }

    @Test
    void aCaptureThatStartsLateIsFoundByItsFpdusAndChecked() throws IOException {
        TcpScene unchecked = pingPong(false, false);
        unchecked.frames.subList(0, 7).clear();
        assertThat(unchecked.result()).isEqualTo("[closed] [note missing-handshake]");
        assertThat(unchecked.connections.get(0).dataPackets()).isEqualTo(2 * FPDUS - 2);

        TcpScene damaged = pingPong(true, false);
        damaged.frames.subList(0, 7).clear();
        damaged.frames.get(20).bytes()[TcpScene.HEADERS + 8]++;
        assertThat(damaged.result()).isEqualTo("[closed] [error bad-crc, note missing-handshake]");
    }

    @Test
    void mirroredFramesCountOnce() throws IOException {
        TcpScene scene = pingPong(true, true);
        List<Sent> twice = scene.frames.stream()
                .flatMap(frame -> List.of(frame, frame).stream())
                .toList();
        scene.frames.clear();
        scene.frames.addAll(twice);

        assertThat(scene.result()).isEqualTo("[closed] [note duplicate-frames]");
        assertThat(scene.connections.get(0).dataPackets()).isEqualTo(2 * FPDUS);
        assertThat(scene.connections.get(0).retransmissions()).isZero();
        assertThat(scene.decode().get(1).notes()).containsExactly("copy of frame 7");
    }

    @ParameterizedTest
    @CsvSource({"10, It was closed", "24, Established", "100, Established"})
    void aSnapLengthLeavesTheOutcome(int payload, String verdict) throws IOException {
        TcpScene scene = pingPong(true, false);
        scene.snapLength = TcpScene.HEADERS + payload;

        assertThat(scene.result())
                .startsWith("[closed] [warning truncated-capture")
                .doesNotContain("error");
        assertThat(scene.connections.get(0).verdict()).startsWith(verdict);
    }

    @Test
    void bytesBehindAHoleThatNeverFillsAreBounded() throws IOException {
        TcpScene scene = new TcpScene().connect(request(), reply()).flags(true, ACK);
        FpduWriter writer = new FpduWriter(new Framing(true, false));
        scene.clientNext += writer.write(Segment.write(1, 0, new byte[8])).length;
        for (int i = 0; i < 150; i++) {
            scene.client(writer.write(Segment.write(1, 0, new byte[60_000])));
        }

        assertThat(scene.result()).isEqualTo("[open] [warning analysis-limit]");
        assertThat(scene.connections.get(0).dataPackets()).isEqualTo(150);
    }

    @Test
    void noContentMakesItFail() throws IOException {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            TcpScene scene = pingPong(random.nextBoolean(), random.nextBoolean());
            for (int i = 0; i < 12; i++) {
                byte[] frame =
                        scene.frames.get(random.nextInt(scene.frames.size())).bytes();
                frame[24 + random.nextInt(Math.min(frame.length, 70) - 24)] = (byte) random.nextInt();
            }

            assertThat(scene.analyze().connections()).isEqualTo(scene.connections.size());
            scene.decode()
                    .forEach(frame ->
                            assertThat(frame.line() + frame.fieldLines()).isASCII());
        }
    }
}
