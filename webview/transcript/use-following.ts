import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

const AT_END_PIXELS = 4;

/** Keeps a scrolling element at its end as its content grows, until the user scrolls up or opens a disclosure. */
export function useFollowing(scroller: RefObject<HTMLElement | null>) {
  const [away, setAway] = useState(false);
  const following = useMemo(() => {
    let [on, lastTop, lastHeight] = [true, 0, 0];
    const gap = (element: HTMLElement) => element.scrollHeight - element.clientHeight - element.scrollTop;
    const settle = () => {
      const element = scroller.current;
      if (!element) return;
      if (on) element.scrollTop = element.scrollHeight;
      else on = gap(element) < 1;
      [lastTop, lastHeight] = [element.scrollTop, element.scrollHeight];
      setAway(!on);
    };
    const onScroll = () => {
      const element = scroller.current;
      if (!element) return;
      const moved = element.scrollTop - lastTop;
      // Content that shrinks also moves the position up, but by no more than it shrank.
      const shrank = Math.max(0, lastHeight - element.scrollHeight);
      if (moved < -shrank - 1 && gap(element) > AT_END_PIXELS) on = false;
      else if (moved > 0 && gap(element) <= AT_END_PIXELS) on = true;
      [lastTop, lastHeight] = [element.scrollTop, element.scrollHeight];
      setAway(!on);
    };
    return {
      onScroll,
      onResize() {
        // The user's scroll may not have been reported yet.
        onScroll();
        settle();
      },
      start() {
        on = true;
        settle();
      },
      stop() {
        on = false;
      },
    };
  }, [scroller]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const observer = new ResizeObserver(following.onResize);
    for (const box of [element, ...element.children]) observer.observe(box);
    element.addEventListener("scroll", following.onScroll, { passive: true });
    element.addEventListener("click", ({ target }) => (target as Element).closest(".disclosure") && following.stop());
    return () => observer.disconnect();
  }, [scroller, following]);

  return { away, start: following.start, stop: following.stop };
}
