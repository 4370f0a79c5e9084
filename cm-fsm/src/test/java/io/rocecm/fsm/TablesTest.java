package io.rocecm.fsm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.Gid;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TablesTest {
    private static final long SECRET = 0x5EC2_E75E_C2E7_5EC2L;
    private static final InetAddress IPV6_PEER = ServiceAddress.parseHost("2001:db8::2");
    private static final int KEYS = 4096;
    private static final int SAMPLES = 400;
    /** The top bit of a peer's hash is always set. */
    private static final int HASH_BITS = 31;

    private final Tables tables = keyed(SECRET);

    private static Tables keyed(long secret) {
        return new Tables(new Random(1), secret);
    }

    private static InetAddress address(ByteBuffer bytes) {
        try {
            return InetAddress.getByAddress(bytes.array());
        } catch (UnknownHostException e) {
            throw new AssertionError(e);
        }
    }

    private static InetAddress ipv4(long bits) {
        return address(ByteBuffer.allocate(4).putInt((int) bits));
    }

    private static InetAddress ipv6(long high, long low) {
        return address(ByteBuffer.allocate(16).putLong(high).putLong(low));
    }

    private int hashOf(InetAddress peer) {
        return tables.peerHash(peer, MachineRig.PEER_GUID, MachineRig.PEER_QPN);
    }

    /** In a table that is half full, random hashes give 79% of the keys a first slot of their own. */
    private static void assertSpreads(IntUnaryOperator hashOfKey) {
        int[] hashes = IntStream.rangeClosed(1, KEYS).map(hashOfKey).toArray();
        assertThat(hashes).doesNotContain(0);
        assertThat(Arrays.stream(hashes)
                        .map(hash -> hash & (2 * KEYS - 1))
                        .distinct()
                        .count())
                .isGreaterThan(KEYS * 7 / 10);
    }

    /** Flipping any one bit of the input must flip each bit of the result about half of the time. */
    private static void assertEveryBitMatters(int inputBits, int resultBits, LongUnaryOperator hash) {
        Random random = new Random(4791);
        for (int in = 0; in < inputBits; in++) {
            int[] flips = new int[resultBits];
            for (int sample = 0; sample < SAMPLES; sample++) {
                long input = random.nextLong();
                long changed = hash.applyAsLong(input) ^ hash.applyAsLong(input ^ (1L << in));
                for (int out = 0; out < resultBits; out++) {
                    flips[out] += (int) (changed >>> out) & 1;
                }
            }
            assertThat(Arrays.stream(flips).allMatch(count -> count > SAMPLES / 3 && count < SAMPLES * 2 / 3))
                    .as("bit %d flips the result's bits %s times in %d", in, Arrays.toString(flips), SAMPLES)
                    .isTrue();
        }
    }

    @Test
    void mixingLetsEveryBitReachEveryBit() {
        assertEveryBitMatters(Long.SIZE, Long.SIZE, Tables::mix);
    }

    @Test
    void mixingNeverMakesTwoValuesOne() {
        assertThat(LongStream.range(0, 50_000).map(Tables::mix).distinct().count())
                .isEqualTo(50_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.2", "2001:db8::2"})
    void everyBitOfTheSecretTheGuidAndTheNumberMatters(String host) {
        InetAddress peer = ServiceAddress.parseHost(host);

        assertEveryBitMatters(
                Long.SIZE,
                HASH_BITS,
                secret -> keyed(secret).peerHash(peer, MachineRig.PEER_GUID, MachineRig.PEER_QPN));
        assertEveryBitMatters(Long.SIZE, HASH_BITS, guid -> tables.peerHash(peer, guid, MachineRig.PEER_QPN));
        assertEveryBitMatters(
                Integer.SIZE, HASH_BITS, number -> tables.peerHash(peer, MachineRig.PEER_GUID, (int) number));
    }

    @Test
    void everyBitOfTheAddressMatters() {
        Gid usual = Gid.of(IPV6_PEER);

        assertEveryBitMatters(Integer.SIZE, HASH_BITS, bits -> hashOf(ipv4(bits)));
        assertEveryBitMatters(Long.SIZE, HASH_BITS, high -> hashOf(ipv6(high, usual.low())));
        assertEveryBitMatters(Long.SIZE, HASH_BITS, low -> hashOf(ipv6(usual.high(), low)));
    }

    @Test
    void consecutiveQpnsAndHostsSpread() {
        assertSpreads(qpn -> tables.peerHash(MachineRig.PEER, MachineRig.PEER_GUID, qpn));
        assertSpreads(host -> hashOf(ipv4(0xC612_0000L + host)));
    }

    @Test
    void ipv6AddressesWhoseWordsHaveOneSumSpread() {
        long prefix = Gid.of(IPV6_PEER).high();

        assertSpreads(subnet -> hashOf(ipv6(prefix + subnet, KEYS - subnet)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8, 16})
    void ourCommIdsSpreadWhicheverBitsTheyDifferInAndShareNoHash(int shift) {
        IntUnaryOperator hash = number -> Tables.localHash(number << shift);

        assertSpreads(hash);
        assertThat(IntStream.rangeClosed(1, KEYS).map(hash).distinct().count()).isEqualTo(KEYS);
    }

    /** Among so many, some two are all but sure to share a hash. */
    private static List<Integer> twoThatCollide(IntUnaryOperator hash) {
        Map<Integer, Integer> seen = new HashMap<>();
        for (int key = 0; key < 500_000; key++) {
            Integer earlier = seen.put(hash.applyAsInt(key), key);
            if (earlier != null) {
                return List.of(earlier, key);
            }
        }
        throw new AssertionError("no two keys share a hash");
    }

    private CmId add(InetAddress peer, long guid) {
        CmId id = new CmId(
                CmId.Role.SERVER,
                ServiceAddress.of(MachineRig.US, MachineRig.PORT),
                ServiceAddress.of(peer, MachineRig.PORT),
                0);
        tables.addPeerCommId(id, guid, MachineRig.PEER_QPN);
        tables.addPeerQpn(id, MachineRig.PEER_QPN);
        return id;
    }

    private void assertEachIsFound(List<CmId> ids) {
        assertThat(ids).allSatisfy(id -> {
            assertThat(tables.byPeerCommId(id.peerHost(), id.peerGuid, MachineRig.PEER_QPN))
                    .isSameAs(id);
            assertThat(tables.byPeerQpn(id.peerHost(), id.peerGuid, MachineRig.PEER_QPN))
                    .isSameAs(id);
        });
    }

    @Test
    void guidsThatShareAHashAreToldApart() {
        List<Integer> guids = twoThatCollide(guid -> tables.peerHash(MachineRig.PEER, guid, MachineRig.PEER_QPN));

        assertEachIsFound(guids.stream().map(guid -> add(MachineRig.PEER, guid)).toList());
    }

    @Test
    void addressesThatShareAHashAreToldApart() {
        long prefix = Gid.of(IPV6_PEER).high();
        List<Integer> hosts = twoThatCollide(host -> hashOf(ipv6(prefix, host)));

        assertEachIsFound(hosts.stream()
                .map(host -> add(ipv6(prefix, host), MachineRig.PEER_GUID))
                .toList());
    }
}
