// The elements of a buffer, a page at a time.
import type { Fields, Value } from '@orrery/client';
import { ChevronLeft, ChevronRight, Plus, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import type { ComponentInfo } from '../api';
import { ValueForm } from './adder';
import { FieldRows } from './fields';
import { count, plural } from './format';
import { usePage, usePoll } from './hooks';
import { Tool } from './widgets';

const PAGE_SIZE = 20;
const REFRESH_MS = 400;

interface Props {
  id: bigint;
  info: ComponentInfo;
  /** The first elements, or all of them. */
  elements: Value[];
  length: number;
  editable: boolean;
  /** While it is a number that stays the same, so does the height, and the cards below stay put. */
  hold?: number;
}

export function Buffer({ id, info, elements, length, editable, hold }: Props): JSX.Element {
  const { api, editor } = usePage();
  const { name, fields } = info;
  const [wanted, setWanted] = useState(0);
  const [appending, setAppending] = useState(false);
  const from = Math.max(0, Math.min(wanted, PAGE_SIZE * Math.floor((length - 1) / PAGE_SIZE)));
  const end = Math.min(length, from + PAGE_SIZE);
  const ask = (): Promise<Fields> => api.get(`entities/${id}?from=${from}`);
  const far = usePoll(from, editor.revision, REFRESH_MS, end > elements.length ? ask : undefined);
  const page = (end > elements.length ? far.value?.[name] : elements.slice(from)) as
    Value[] | undefined;

  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { current } = list;
    // While a page is on its way, the last one's height stands.
    if (!current || !page) return;
    current.style.height = '';
    if (hold !== undefined) current.style.height = `${current.getBoundingClientRect().height}px`;
  }, [hold, from, !page, far.revision]);
  return (
    <>
      <div class="row">
        <span class="hint count">
          {length > PAGE_SIZE && `${count(from)} to ${count(end - 1)} of `}
          {plural(length, 'element')}
        </span>
        {length > PAGE_SIZE && (
          <>
            <Tool
              icon={ChevronLeft}
              label={`Earlier in ${name}`}
              repeats
              disabled={from === 0}
              onClick={() => setWanted(from - PAGE_SIZE)}
            />
            <Tool
              icon={ChevronRight}
              label={`Later in ${name}`}
              repeats
              disabled={end === length}
              onClick={() => setWanted(from + PAGE_SIZE)}
            />
          </>
        )}
        {editable && (
          <Tool icon={Plus} label={`Append to ${name}`} onClick={() => setAppending(true)} />
        )}
      </div>
      {appending && editable && (
        <ValueForm
          info={info}
          action="Append"
          submit={(element) => editor.appendElement(id, name, element)}
          close={() => setAppending(false)}
        />
      )}
      <div ref={list} class="elements">
        {page?.slice(0, PAGE_SIZE).map((element, at) => {
          const index = from + at;
          return (
            <div key={index} class="element">
              <span class="hint">{index}</span>
              <div>
                <FieldRows
                  name={`${name}[${index}]`}
                  fields={fields}
                  value={element}
                  edit={
                    editable ? (path, to) => editor.setField(id, name, path, to, index) : undefined
                  }
                />
              </div>
              {editable && (
                <Tool
                  icon={X}
                  label={`Remove ${name}[${index}]`}
                  onClick={() => editor.remove(id, info, index)}
                />
              )}
            </div>
          );
        })}
      </div>
    </>
  );
}
