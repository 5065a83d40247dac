// A button often leaves another in its place, as Play does Leave. So the second click of a double
// click does nothing, nor does a key that is held down, unless the button has `data-repeats`.

export function ignoreRepeatedPresses(root: HTMLElement): void {
  const ignore = (event: Event): void => {
    if (!(event.target instanceof Element)) return;
    if (!event.target.closest('button:not([data-repeats])')) return;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener('click', (event) => event.detail > 1 && ignore(event), true);
  root.addEventListener(
    'keydown',
    (event) => event.repeat && event.key === 'Enter' && ignore(event),
    true,
  );
}
