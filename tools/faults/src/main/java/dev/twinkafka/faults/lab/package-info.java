/** Processes, brokers and proxies on the loopback address, for the fault suite and the benchmark. */
@NullMarked
package dev.twinkafka.faults.lab;

import org.jspecify.annotations.NullMarked;
