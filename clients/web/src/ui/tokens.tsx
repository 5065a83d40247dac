// The boxes in which a token is given, changed or forgotten.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import { MAX_TOKEN_LENGTH, remember, type Secret } from '../settings';
import { usePage } from './hooks';
import { Dialog } from './widgets';

const WORDS = {
  admin: { name: 'Admin token', action: 'Unlock' },
  token: { name: 'Join token', action: 'Connect' },
};

export function TokenForm({ secret }: { secret: Secret }): JSX.Element {
  const { viewer, api } = usePage();
  const [text, setText] = useState('');
  const { name, action } = WORDS[secret];
  const has = (secret === 'admin' ? api.token : viewer.token) !== '';
  const use = (token: string): void => {
    if (secret === 'admin') remember('admin', (api.token = token));
    else viewer.connect(token);
    setText('');
    viewer.onChange();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    use(text.trim());
  };
  return (
    <form class="token" onSubmit={submit}>
      <input
        type="password"
        autocomplete="off"
        aria-label={name}
        placeholder={has ? `Another ${name.toLowerCase()}` : name}
        title={`Up to ${MAX_TOKEN_LENGTH} ASCII characters`}
        required
        pattern={`\\s*[!-~][ -~]{0,${MAX_TOKEN_LENGTH - 1}}\\s*`}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button class="primary">{action}</button>
      {has && (
        <button type="button" class="plain" onClick={() => use('')}>
          Forget the {name.toLowerCase()}
        </button>
      )}
    </form>
  );
}

export function TokenDialog({
  refusal,
  close,
}: {
  refusal?: string;
  close: () => void;
}): JSX.Element {
  const { viewer, api, schema } = usePage();
  const { state, trouble } = viewer.report;
  const may = schema?.access === 'write' ? 'This one may edit.' : 'This one only reads.';
  const turnedAway = state === 'closed' && trouble?.reason === 'Unauthorised';
  return (
    <Dialog title="Tokens" close={close}>
      <p>An admin token opens the inspector. {api.token ? schema && may : 'This tab has none.'}</p>
      {refusal && <p class="refusal">{refusal}</p>}
      <TokenForm secret="admin" />
      <p>
        A join token lets you watch or play, where the server asks for one.{' '}
        {viewer.token ? state === 'connected' && 'This one is good.' : 'This tab has none.'}
      </p>
      {turnedAway && <p class="refusal">{trouble.message}</p>}
      <TokenForm secret="token" />
    </Dialog>
  );
}
