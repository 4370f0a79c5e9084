package io.rocecm.ernic.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.device.DmaAllocator.Piece;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DmaAllocatorTest {
    @Test
    void whatIsKeptMayOverlapAndIsFreeOnceAllHaveLetGo() {
        DmaAllocator allocator = new DmaAllocator(DmaMemory.inMemory(4096, 0x1000));
        Piece first = allocator.keep(0x0F00, 0x210);
        Piece second = allocator.keep(0x1120, 0x100);
        allocator.keep(0xA350_0000_0000_0000L, 4096);
        assertThat(allocator.allocate(1, "a test").address()).isEqualTo(0x1300);
        allocator.free(first);
        assertThat(allocator.allocate(257, "a test").address()).isEqualTo(0x1400);
        allocator.free(second);
        assertThat(allocator.allocate(0x300, "a test").address()).isEqualTo(0x1000);
    }

    @Test
    void piecesAreAlignedAndApartAndMergeAgain() {
        DmaMemory memory = DmaMemory.inMemory(1 << 20, 0xA350_0000_0000_0004L);
        DmaAllocator allocator = new DmaAllocator(memory);
        Random random = new Random(1);
        Map<Long, Integer> held = new HashMap<>();
        for (int i = 0; i < 2000; i++) {
            if (held.size() > 40) {
                long address = new ArrayList<>(held.keySet()).get(random.nextInt(held.size()));
                allocator.free(new Piece(address, held.remove(address)));
            }
            int bytes = 1 + random.nextInt(9000);
            long address = allocator.allocate(bytes, "a test").address();
            assertThat(address % 256).isZero();
            assertThat(memory.contains(address, bytes)).isTrue();
            assertThat(held.entrySet())
                    .noneMatch(o -> o.getKey() < address + bytes && address < o.getKey() + o.getValue());
            held.put(address, bytes);
        }
        held.forEach((address, bytes) -> allocator.free(new Piece(address, bytes)));
        assertThat(allocator.allocate((1 << 20) - 256, "everything").address()).isEqualTo(0xA350_0000_0000_0100L);
        assertThatIllegalStateException()
                .isThrownBy(() -> allocator.allocate(1, "a ring"))
                .withMessageContaining("no room for a ring");
    }
}
