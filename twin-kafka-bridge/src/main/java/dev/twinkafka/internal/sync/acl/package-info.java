/** Copies the ACLs of a route's topics and synced groups. */
@Internal
@NullMarked
package dev.twinkafka.internal.sync.acl;

import dev.twinkafka.Internal;
import org.jspecify.annotations.NullMarked;
